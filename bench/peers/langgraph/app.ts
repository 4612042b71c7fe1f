import { type AIMessageChunk, HumanMessage, SystemMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { ChatOpenAI } from "@langchain/openai";
import { prompt } from "../../src/system.ts";
import { clock, readClock } from "../agent.ts";
import { serveTurns, stream } from "../front.ts";
import { readSettings } from "../settings.ts";

const settings = readSettings<{ databaseUrl: string }>();
const tools = [tool(readClock, { name: clock.name, description: clock.description, schema: clock.parameters })];
const configuration = { baseURL: `${settings.modelOrigin}/v1` };
const chat = new ChatOpenAI({ model: "scripted", apiKey: "unused", configuration });
const model = settings.tool ? chat.bindTools(tools) : chat;

const checkpointer = PostgresSaver.fromConnString(settings.databaseUrl);
await checkpointer.setup();

const graph = new StateGraph(MessagesAnnotation)
  .addNode("model", async ({ messages }, { configurable }) => {
    let reply: AIMessageChunk | undefined;
    for await (const chunk of await model.stream([new SystemMessage(prompt), ...messages])) {
      if (chunk.text) stream(String(configurable?.key), chunk.text);
      reply = reply?.concat(chunk) ?? chunk;
    }
    return { messages: reply ? [reply] : [] };
  })
  .addNode("tools", new ToolNode(tools))
  .addEdge(START, "model")
  .addConditionalEdges("model", toolsCondition, ["tools", END])
  .addEdge("tools", "model")
  .compile({ checkpointer });

// LangGraph has no idempotency keys. Using the key as the message's id at least keeps a repeat out of the history.
serveTurns(({ session, key, text }) =>
  graph.invoke(
    { messages: [new HumanMessage({ id: key, content: text })] },
    { configurable: { thread_id: session, key } },
  ),
);
