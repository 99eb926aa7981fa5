/** @file A variable, as the host resolved it. */

/** @import * as host from "recoat:plugin/host@1.0.0" */
/** @import { File } from "./file.js" */

/** One place that gives a name a value. */
export class Definition {
  /**
   * @param {host.Definition} raw
   * @param {File} file
   */
  constructor(raw, file) {
    this.node = file.node(raw.node);
    /** `assignment`, `parameter`, `import`, `function`, `class`, `loop` and others. */
    this.kind = raw.kind;
    /** What is assigned, a parameter's default, or the function or class itself. */
    this.value = raw.value === undefined ? undefined : file.node(raw.value);
    this.annotation = raw.annotation === undefined ? undefined : file.node(raw.annotation);
    this.qualified = raw.qualified;
  }
}

export class Binding {
  /**
   * @param {host.Binding} raw
   * @param {File} file
   */
  constructor(raw, file) {
    this.kind = raw.kind;
    this.name = raw.name;
    /** For an import on which all definitions agree, the full name, such as `os.path.join`. */
    this.qualified = raw.qualified;
    this.scope = file.node(raw.scope);
    this.definitions = raw.definitions.map((definition) => new Definition(definition, file));
    this.uses = Array.from(raw.uses, (id) => file.node(id));
    /** For a name that the file does not define: the modules it imports with `*`, which might. */
    this.starImports = raw.attributes.filter(([key]) => key === "star-import").map(([, module]) => module);
  }

  /** The one value that the variable ever has, if it has only one. */
  get value() {
    const [first, second] = this.definitions;
    return second || first?.kind === "parameter" ? undefined : first?.value;
  }

  /** Every full name that it may stand for. */
  get meanings() {
    if (this.kind === "builtin") return [`builtins.${this.name}`];
    if (this.kind === "unknown") return this.starImports.map((module) => `${module}.${this.name}`);
    // `except ImportError: yaml = None` leaves the import as the name's only real value.
    const real = this.definitions.filter(({ kind, value }) => kind !== "delete" && value?.kind !== "none");
    const names = real.flatMap(({ qualified }) => qualified ?? []);
    return names.length === real.length ? [...new Set(names)] : [];
  }
}
