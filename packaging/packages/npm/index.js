"use strict";
const { platformFile } = require("./platform.js");

function getLoadablePath() {
  return platformFile(process.platform === "darwin" ? "reflect.dylib" : "reflect.so");
}

function load(db) {
  db.loadExtension(getLoadablePath());
}

module.exports = { getLoadablePath, load };
