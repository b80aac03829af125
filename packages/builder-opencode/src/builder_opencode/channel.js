// In opencode 2, the server and the terminal are two processes. This joins builder's two parts.
const object = { type: "object" };

export const channel = {
  id: "builder",
  methods: { attend: { input: object, output: object } },
  events: { toast: { schema: object } },
};
