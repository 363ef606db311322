#!/usr/bin/env node
// Also what `npx sqlite-reflect` runs, so the first word mcp starts the server.
const { launch } = require("./platform.js");

const words = process.argv.slice(2);
if (words[0] === "mcp") {
  launch("reflect-mcp", words.slice(1));
} else {
  launch("reflect", words);
}
