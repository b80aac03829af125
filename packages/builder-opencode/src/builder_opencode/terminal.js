// builder's part in the terminal of opencode 2. It shows toasts, and says that a person is there.
import { channel } from "./channel.js";

function setup({ client, data, location, ui }) {
  const server = client.rpc(channel);
  const attend = (place) => server.attend({ pid: process.pid }, { location: place }).catch(() => {});
  attend(location);
  const ends = [
    server.events.on("toast", (event) => ui.toast.show(event.data)),
    // The server can start again, and the person can open a session of another folder.
    data.on("session.execution.started", (event) => attend(event.location ?? location)),
  ];
  return () => ends.forEach((end) => end());
}

// opencode 1 wants `tui`. There, the server's part shows the toasts.
export default { id: "builder", setup, async tui() {} };
