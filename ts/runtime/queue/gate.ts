/** Lets work run side by side, except that which must have the process to itself. */
export class Gate {
  readonly #unfinished: Set<Promise<unknown>> = new Set();
  #lastAlone: Promise<unknown> = Promise.resolve();

  run(isAlone: boolean, work: () => Promise<void>): Promise<void> {
    const result = (isAlone ? Promise.all(this.#unfinished) : this.#lastAlone).then(work);
    const ended: Promise<unknown> = result.catch(() => {}).then(() => this.#unfinished.delete(ended));
    this.#unfinished.add(ended);
    if (isAlone) this.#lastAlone = ended;
    return result;
  }
}
