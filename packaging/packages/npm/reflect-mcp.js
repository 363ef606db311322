#!/usr/bin/env node
require("./platform.js").launch("reflect-mcp", process.argv.slice(2));
