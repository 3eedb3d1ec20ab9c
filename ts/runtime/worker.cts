// The pool's entry point. Piscina would `require` an ES module, and Node 20 aborts if the process exits during that.
export = import('../native/exit-guard.js').then(({ shielded }) =>
  shielded(async () => (await import('./tasks.js')).default),
);
