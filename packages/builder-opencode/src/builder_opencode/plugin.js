// Carries opencode's events to `builder hook`, and carries the answers back. It decides nothing.
// Only the default export can exist: opencode refuses a module that exports anything else.
// opencode 1 calls `server`, and opencode 2 calls `setup`.
import { join } from "node:path";
import * as builder from "./launcher.js";
import { setup } from "./plugin_2.js";

async function server({ client, directory }) {
  const lineage = builder.lineage(async (id) => (await client.session.get({ path: { id } })).data);
  const startTexts = new Map();
  const created = new Set();
  const turns = new Map();
  const summaries = new Set();
  let settings = {};

  async function describe(id) {
    return { directory, ...(await lineage(id)), mcp: Object.keys(settings.mcp ?? {}) };
  }

  function shown(answer) {
    for (const body of builder.toasts(answer)) client.tui.showToast({ body }).catch(() => {});
    return answer;
  }

  async function ask(event, input, output) {
    return shown(await builder.ask(event, { ...(await describe(input.sessionID)), input, output }));
  }

  // `opencode run` exits as soon as its loop ends, so this cannot wait for anything.
  function stop(id) {
    const { about, agent, model } = turns.get(id);
    const { block } = shown(builder.askAtOnce("stop", about));
    if (!block) return;
    // Without `agent`, the message would move a plan session to the build agent.
    const parts = [{ type: "text", text: block, synthetic: true }];
    client.session.prompt({ path: { id }, body: { agent, model, noReply: true, parts } }).catch(() => {});
  }

  async function startText(id) {
    const about = await describe(id);
    return builder.startText(about, !created.delete(id));
  }

  return {
    async config(config) {
      settings = config;
      config.skills ??= {};
      (config.skills.paths ??= []).push(join(builder.root, "skills"));
    },

    // opencode stores none of this text, so each request needs it. One text for each session
    // keeps the prompt cache valid.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (!sessionID) return;
      if (!startTexts.has(sessionID)) startTexts.set(sessionID, startText(sessionID));
      const text = await startTexts.get(sessionID);
      if (text) system[0] = `${system[0] ?? ""}\n\n${text}`;
    },

    async "chat.message"(input, output) {
      // The nudge must be stored before the loop looks for a next message, so it takes no hook.
      if (output.parts.every((part) => part.synthetic) && turns.has(input.sessionID)) return;
      const { agent, model } = output.message;
      turns.set(input.sessionID, { about: await describe(input.sessionID), agent, model });
      const { context } = await ask("prompt", input, output);
      const last = output.parts.at(-1);
      if (!context || !last) return;
      const { sessionID, messageID } = last;
      output.parts.push({ id: `${last.id}b`, sessionID, messageID, type: "text", text: context, synthetic: true });
    },

    async "shell.env"({ sessionID }, { env }) {
      env.PATH = `${env.PATH ?? process.env.PATH}:${builder.commands}`;
      if (sessionID) env.BUILDER_OPENCODE_SESSION = (await describe(sessionID)).top;
    },

    // A throw stops the call, and the model reads its message.
    async "tool.execute.before"(input, output) {
      const { refuse } = await ask("pre-tool", input, output);
      if (refuse) throw new Error(refuse);
    },

    async "tool.execute.after"(input, output) {
      const { context } = await ask("post-tool", input, output);
      if (context && typeof output.output === "string") output.output += `\n\n${context}`;
    },

    async event({ event }) {
      if (event.type === "session.created") created.add(event.properties.sessionID);
      if (event.type === "session.compacted") startTexts.delete(event.properties.sessionID);
      const cut = event.type === "session.error" && turns.get(event.properties.sessionID);
      if (cut) builder.ask("stop", { ...cut.about, cut: true });
      const { info, part } = event.properties ?? {};
      if (event.type === "message.updated" && info.summary === true) summaries.add(info.id);
      const ends = part?.type === "step-finish" && part.reason === "stop";
      if (ends && turns.has(part.sessionID) && !summaries.has(part.messageID)) {
        try {
          stop(part.sessionID);
        } catch {}
      }
    },
  };
}

export default { id: "builder", server, setup };
