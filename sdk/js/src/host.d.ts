// The contract of plugin.wit as jco presents it, and the Markdown files that a rule imports as its docs.

declare module "recoat:plugin/host@1.0.0" {
  export type Attributes = [string, string][];
  export type Span = { start: number; end: number };
  export type Grade = "safe" | "risky" | "speculative";
  export type Severity = "info" | "warning" | "error";
  export type Tree = { nodes: Uint32Array; kinds: { name: string; named: boolean }[]; fields: string[] };
  export type Definition = {
    node: number;
    kind: string;
    value?: number;
    annotation?: number;
    qualified?: string;
  };
  export type Binding = {
    kind: "builtin" | "imported" | "local" | "unknown";
    name: string;
    qualified?: string;
    scope: number;
    definitions: Definition[];
    uses: Uint32Array;
    attributes: Attributes;
  };
  export type ImportRef = { module: string; name?: string; attributes: Attributes };
  export type Piece = { tag: "text"; val: string } | { tag: "imported"; val: ImportRef };
  export type FileEdits = {
    path?: string;
    edits: { span: Span; replacement: Piece[] }[];
    addImports: ImportRef[];
    dropImports: ImportRef[];
  };
  export type Fix = {
    title: string;
    grade: Grade;
    required: boolean;
    group?: string;
    files: FileEdits[];
    operations: ({ tag: "create" | "move"; val: [string, string] } | { tag: "delete"; val: string })[];
    attributes: Attributes;
  };
  export type Finding = {
    rule: string;
    path?: string;
    span: Span;
    message: string;
    advice?: string;
    severity?: Severity;
    fixes: Fix[];
    attributes: Attributes;
  };
  export type Context = { rules: string[]; target: string; options: Attributes; attributes: Attributes };
  export type FileInfo = {
    path: string;
    language: string;
    dialect: string;
    module: string;
    isTest: boolean;
    attributes: Attributes;
  };
  export type Fact = { path: string; key: string; value: string };

  export class File {
    info(): FileInfo;
    text(): string;
    tree(): Tree;
    requireWhole(): void;
    syntaxErrors(): { span: Span; message: string }[];
    resolve(node: number): number | undefined;
    lookup(name: string, at: number): number | undefined;
    binding(number: number): Binding | undefined;
  }
  export function facts(key: string): Fact[];
  export function open(path: string): File;
  export function listFiles(glob: string): string[];
  export function log(level: "debug" | "info" | "warning", message: string): void;
}

declare module "*.md" {
  const text: string;
  export default text;
}

// The build supplies these two: the author's plugin.js, and where each line of the bundle came from.
declare module "recoat:author";
declare const RECOAT_ORIGINS: string[];
