/**
 * Runs a command with each sync of its processes delayed. Only those calls are traced. With -D, strace is not the
 * command's parent, so its own CPU is not counted, and signals go straight to the command.
 */
export const slowDisk = (syncMs: number) => [
  ...["strace", "-D", "-f", "-qq", "--seccomp-bpf", "-o", "/dev/null", "-e", "signal=none"],
  ...["-e", "trace=fsync,fdatasync", "-e", `inject=fsync,fdatasync:delay_exit=${syncMs * 1000}`],
];
