// Reads [[tool, arguments], ...] from the command line, calls each through an official TypeScript
// client, and prints the tools listed and the results. "$id" stands for the first lesson stored.
const [kind, command, cwd, calls] = process.argv.slice(2);
const isOld = kind === "sdk";
const { Client } = await import(
  isOld ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client"
);
const { StdioClientTransport } = await import(
  isOld ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio"
);

const options = kind === "modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: "test", version: "1" }, options);
await client.connect(new StdioClientTransport({ command, cwd, env: process.env }));
const names = (await client.listTools()).tools.map((tool) => tool.name);
const results = [];
for (const [name, given] of JSON.parse(calls)) {
  if (given.reflection_id === "$id") {
    given.reflection_id = results.find((result) => result.reflection_id).reflection_id;
  }
  const result = await client.callTool({ name, arguments: given });
  results.push(JSON.parse(result.content[0].text));
}
await client.close();
console.log(JSON.stringify({ names, results }));
