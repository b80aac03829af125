// pi does not start if an extension fails to load. So this file holds nothing that can fail.
export default async function (pi) {
  try {
    (await import("./events.js")).connect(pi);
  } catch (error) {
    const cause = String(error).split("\n")[0];
    const warning = `builder did not load, so its guards are off (${cause}). Install it again: \`builder install pi\`.`;
    pi.on?.("session_start", (_, ctx) => (ctx.hasUI ? ctx.ui.notify(warning, "warning") : console.error(warning)));
  }
}
