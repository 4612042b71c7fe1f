import { type Run, summarise } from "./report.ts";

const [WIDTH, LABELS, ROW, GAP] = [720, 170, 20, 14];

/**
 * Draws a bar chart of CPU time by system, with a group for each workload. Each group has its own scale, because only
 * the bars within a group are comparable.
 */
export function toSvg(run: Run): string {
  const shapes: string[] = [];
  let y = GAP;
  for (const workload of run.workloads) {
    const bars = summarise(run, workload).flatMap(({ system, figures }) =>
      figures && system !== "direct" ? { system, cpuMs: figures.cpuMs } : [],
    );
    const scale = (WIDTH - LABELS - 60) / Math.max(...bars.map(({ cpuMs }) => cpuMs));
    y += ROW;
    shapes.push(`<text x="12" y="${y - 6}" font-weight="bold">${workload.name}: CPU-ms, all processes</text>`);
    for (const { system, cpuMs } of bars) {
      const length = Math.round(cpuMs * scale);
      const fill = system.startsWith("turnpike") ? "#0f766e" : "#a8adb7";
      shapes.push(
        `<text x="12" y="${y + 13}">${system}</text>`,
        `<rect x="${LABELS}" y="${y + 2}" width="${length}" height="${ROW - 5}" fill="${fill}"/>`,
        `<text x="${LABELS + length + 6}" y="${y + 13}">${cpuMs.toFixed(2)}</text>`,
      );
      y += ROW;
    }
    y += GAP;
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y}" font-family="sans-serif" font-size="13">
<title>CPU by system and workload</title>
<rect width="100%" height="100%" fill="white"/>
${shapes.join("\n")}
</svg>
`;
}
