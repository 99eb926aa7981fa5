/** @file Loaded by Vitest as a reporter, which is early enough to choose the files and what runs them. */

import { fileURLToPath } from "node:url";
import failure from "./failure.cjs";
import own from "./job.cjs";

class Sequencer {
  /** @param {unknown[]} files */
  shard(files) {
    return files;
  }

  /** @param {any[]} files */
  sort(files) {
    const path = (/** @type {any} */ file) => file.moduleId ?? file[1];
    return files.filter((file) => own.wantsFile(own.fileId(path(file)))).sort((a, b) => (path(a) < path(b) ? -1 : 1));
  }
}

export default class Reporter {
  /** @param {any} vitest */
  onInit(vitest) {
    const runner = fileURLToPath(new URL("vitest-runner.mjs", import.meta.url));
    const adapt = () => {
      for (const { config } of [vitest, ...(vitest.projects ?? [])]) {
        Object.assign(config, { runner, bail: 0, fileParallelism: false, maxWorkers: 1, minWorkers: 1 });
        config.sequence.sequencer = Sequencer;
        config.snapshotOptions.updateSnapshot = "none";
        // The vm pools would load the runner inside the tests' own context.
        if (config.pool?.startsWith("vm")) config.pool = "forks";
      }
    };
    adapt();
    // Some versions know their projects only later.
    this.onPathsCollected = this.onTestRunStart = adapt;
  }

  /**
   * @param {unknown} _files
   * @param {unknown[]} errors Those that no test caught.
   */
  onFinished(_files, errors = []) {
    if (errors.length > 0) own.emit({ broken: failure.describe(errors[0], "teardown") });
  }

  onTestRunEnd = this.onFinished;
}
