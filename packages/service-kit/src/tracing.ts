// Loaded only when there is a collector to send to.
import { AsyncLocalStorage } from "node:async_hooks";
import { hostname } from "node:os";
import {
  type Context,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { setGlobalErrorHandler, W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Tracer } from "@turnpike/nats";

const KINDS = {
  server: SpanKind.SERVER,
  client: SpanKind.CLIENT,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
  internal: SpanKind.INTERNAL,
};

/** The exporter reads its address and headers from the standard `OTEL_EXPORTER_OTLP_*` variables. */
export function startTracing(serviceName: string, onError: (error: unknown) => void): Tracer {
  const provider = new TracerProvider({
    resource: resourceFromAttributes({
      "service.name": process.env.OTEL_SERVICE_NAME || serviceName,
      "service.instance.id": `${hostname()}-${process.pid}`,
    }),
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(sampledShare()) }),
    spanProcessors: [new BatchSpanProcessor({ exporter: new OTLPTraceExporter(), scheduledDelayMillis: 1000 })],
  });
  setGlobalErrorHandler(onError);
  const tracer = provider.getTracer("turnpike");
  const propagator = new W3CTraceContextPropagator();
  const active = new AsyncLocalStorage<Context>();
  return {
    start(name, kind, attributes, traceparent) {
      const parent =
        traceparent === undefined
          ? (active.getStore() ?? ROOT_CONTEXT)
          : propagator.extract(ROOT_CONTEXT, { traceparent }, defaultTextMapGetter);
      const span = tracer.startSpan(name, { kind: KINDS[kind], attributes }, parent);
      const context = trace.setSpan(parent, span);
      return {
        get traceparent() {
          const carrier = { traceparent: "" };
          propagator.inject(context, carrier, defaultTextMapSetter);
          return carrier.traceparent;
        },
        within: (work) => active.run(context, work),
        set: (more) => span.setAttributes(more),
        end(failure) {
          if (failure) span.setAttribute("error.type", failure).setStatus({ code: SpanStatusCode.ERROR });
          span.end();
        },
      };
    },
    close: () => provider.shutdown().catch(onError),
  };
}

function sampledShare(): number {
  const share = Number(process.env.OTEL_TRACES_SAMPLER_ARG || 1);
  if (share >= 0 && share <= 1) return share;
  const message = "OTEL_TRACES_SAMPLER_ARG is the share of traces to keep: a number from 0 to 1.";
  throw new TurnpikeError("invalid", "bad_variable", message);
}
