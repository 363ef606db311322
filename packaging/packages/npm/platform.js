"use strict";
const { spawn } = require("node:child_process");
const { name, optionalDependencies } = require("./package.json");

/** A file of the package for this platform. */
function platformFile(file) {
  const needed = `${name}-${process.platform}-${process.arch}`;
  if (!(needed in optionalDependencies)) {
    throw new Error(`${name} has no build for ${process.platform} on ${process.arch}`);
  }
  try {
    return require.resolve(`${needed}/${file}`);
  } catch (cause) {
    throw new Error(`${name} needs the package ${needed}: install it too`, { cause });
  }
}

/** Runs a native program, passes signals on to it, and ends as it does. */
function launch(program, words) {
  const fail = (error) => {
    console.error(error.message);
    process.exit(1);
  };
  try {
    const child = spawn(platformFile(`bin/${program}`), words, { stdio: "inherit" });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => child.kill(signal));
    }
    child.on("error", fail).on("exit", (code, signal) => {
      process.exit(code ?? 128 + require("node:os").constants.signals[signal]);
    });
  } catch (error) {
    fail(error);
  }
}

module.exports = { launch, platformFile };
