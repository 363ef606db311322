/** The path of the extension, for `loadExtension` or the shell's `.load`. */
export function getLoadablePath(): string;

/** Loads the extension into a database of better-sqlite3, or of node:sqlite with `allowExtension`. */
export function load(db: { loadExtension(path: string): unknown }): void;
