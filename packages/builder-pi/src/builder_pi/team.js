// `builder sync` writes this file. It carries pi's events to the hooks in builder.json.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

// prettier-ignore
const hooks = [/* hooks */];
// prettier-ignore
const note = (content, display) => ({ customType: "builder-team", content, display });

// prettier-ignore
function run(words, payload, warn) {
  const runner = fileURLToPath(new URL("../../.builder/hook", import.meta.url));
  return new Promise((resolve) => {
    const child = execFile(runner, words, { cwd: payload.directory }, (error, out, said) => {
      const message = error?.syscall ? ".builder/hook cannot start. Run `builder sync`." : said.trim();
      if (message) warn(message);
      resolve(out.trim());
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

// prettier-ignore
async function ask(kind, ctx, fields) {
  const { cwd: directory, mode, sessionManager } = ctx;
  const payload = { ...fields, directory, mode, session: sessionManager.getSessionId(), log: sessionManager.getSessionFile() };
  const warn = (message) => (ctx.hasUI ? ctx.ui.notify(message, "warning") : console.error(message));
  const answers = [];
  for (const words of hooks.filter((words) => words[1] === kind)) {
    const out = await run(words, payload, warn);
    answers.push(kind === "session-start" ? { context: out } : JSON.parse(out || "{}"));
  }
  const all = (key) => answers.map((answer) => answer[key]).filter(Boolean).join("\n\n");
  if (all("notice")) warn(all("notice"));
  return { context: all("context"), refuse: all("refuse"), block: all("block"), warn };
}

// prettier-ignore
export default function (pi) {
  let start;
  let blocked = false;

  pi.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    const { context } = await (start ??= ask("session-start", ctx));
    if (context) systemPromptOptions.sections.team = context;
  });

  pi.on("input", async ({ text, source, streamingBehavior }, ctx) => {
    const { context, refuse, block, warn } = await ask("prompt", ctx, { prompt: text, source });
    if (refuse || block) {
      warn(refuse || block);
      return { action: "handled" };
    }
    if (context) pi.sendMessage(note(context, false), { deliverAs: streamingBehavior ? "steer" : "nextTurn" });
  });

  pi.on("tool_call", async (event, ctx) => {
    const { refuse } = await ask("pre-tool", ctx, event);
    if (refuse) return { block: true, reason: refuse };
  });

  pi.on("tool_result", async (event, ctx) => {
    const { context } = await ask("post-tool", ctx, event);
    if (context) return { content: [...event.content, { type: "text", text: context }], structuredContent: event.structuredContent };
  });

  // A turn is continued at most once, so a hook cannot make a loop.
  pi.on("agent_before_settle", async ({ outcome, entries }, ctx) => {
    if (outcome !== "completed" || blocked) return;
    const { block } = await ask("stop", ctx);
    blocked = Boolean(block);
    if (block) return { continue: true, entries: [...entries, { type: "custom_message", ...note(block, true) }] };
  });

  pi.on("agent_settled", () => {
    blocked = false;
  });
}
