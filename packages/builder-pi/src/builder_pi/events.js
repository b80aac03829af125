// Carries pi's events to `builder hook`, and carries the answers back. It decides nothing.
import { hooksOf } from "../../../../hooks/launcher.js";

const hooks = hooksOf("pi");
// A new session loads this file again, when the variable already names this process's last one.
const inherited = (globalThis[Symbol.for("builder.pi.parent")] ??= process.env.BUILDER_PI_SESSION ?? "");
const note = (content, display) => ({ customType: "builder", content, display });

// pi has no subagent tool. A pi that a session starts is its subagent, unless it has a terminal.
function about({ cwd, mode, model, sessionManager }) {
  const [session, log] = [sessionManager.getSessionId(), sessionManager.getSessionFile()];
  const parent = mode === "tui" ? "" : inherited;
  return { directory: cwd, session, parent, mode, log, model: model?.id, window: model?.contextWindow };
}

async function ask(kind, ctx, fields) {
  const answer = await hooks.ask(kind, { ...fields, ...about(ctx) });
  if (answer.notice) ctx.ui.notify(answer.notice, "info");
  if (answer.question) ctx.ui.notify(answer.question, "warning");
  return answer;
}

export function connect(pi) {
  let start;
  let stop = {};

  // One text for each session keeps the prompt cache valid.
  function startText(ctx) {
    const fields = about(ctx);
    const continued = () => ctx.sessionManager.getEntries().some((entry) => entry.message?.role === "user");
    return (start ??= hooks.text(fields.parent ? "subagent-start" : "session-start", { ...fields, continued: continued() }));
  }

  function call({ toolName, toolCallId, input }) {
    const tool = toolName.startsWith("mcp__") && pi.getAllTools().find(({ name }) => name === toolName);
    return { toolName, toolCallId, input, server: tool?.namespace?.aliases?.[0] };
  }

  pi.on("session_start", (_, ctx) => {
    const { session, parent } = about(ctx);
    start = undefined;
    process.env.BUILDER_PI_SESSION = parent || session;
    if (!`:${process.env.PATH}:`.includes(`:${hooks.commands}:`)) process.env.PATH += `:${hooks.commands}`;
    if (parent && parent !== session) pi.appendEntry("builder", { parent }); // pi's log names none
  });

  pi.on("session_compact", () => {
    start = undefined;
  });

  pi.on("input", async ({ text, source, streamingBehavior }, ctx) => {
    await startText(ctx);
    const { context } = await ask("prompt", ctx, { prompt: text, source });
    if (context) pi.sendMessage(note(context, false), { deliverAs: streamingBehavior ? "steer" : "nextTurn" });
  });

  // pi drops a section that is not set for each prompt.
  pi.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    const text = await startText(ctx);
    if (text) systemPromptOptions.sections.builder = text;
  });

  pi.on("tool_call", async (event, ctx) => {
    const { refuse } = await ask("pre-tool", ctx, call(event));
    if (refuse) return { block: true, reason: refuse };
  });

  pi.on("tool_result", async (event, ctx) => {
    const { content, structuredContent, isError } = event;
    const texts = content.filter(({ type }) => type === "text");
    const { context } = await ask("post-tool", ctx, { ...call(event), content: texts, structuredContent, isError });
    if (!context) return;
    // A script gets the result of its own call, and need not show it to the model.
    if (event.parentToolCallId) return pi.sendMessage(note(context, false), { deliverAs: "steer" });
    return { content: [...content, { type: "text", text: context }], structuredContent };
  });

  pi.on("agent_before_settle", async ({ outcome, entries }, ctx) => {
    if (outcome !== "completed") return;
    const { block } = await ask("stop", ctx, { blocked: stop.blocked });
    stop = { blocked: stop.blocked || Boolean(block), ended: !block };
    if (block) return { continue: true, entries: [...entries, { type: "custom_message", ...note(block, true) }] };
  });

  // After Esc or an error, this is the only sign that the turn is over.
  pi.on("agent_settled", async ({ aborted }, ctx) => {
    const cut = aborted || !stop.ended;
    stop = {};
    if (cut) await ask("stop", ctx, { cut });
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (start && reason !== "reload" && !about(ctx).parent) await hooks.ask("session-end", about(ctx));
  });
}
