/**
 * An `onRequest` hook that lets in `atOnce` requests, one in each turn of the event loop. Up to `waiting` more wait with
 * their bodies unread, so a crowd of clients costs neither memory nor a long turn. The rest are answered with 503.
 */
export function admission({ atOnce, waiting: mostWaiting }) {
  const [waiting, inside] = [new Set(), new Set()];
  let isDue = false;

  function admit() {
    if (isDue) return;
    isDue = true;
    setImmediate(() => {
      isDue = false;
      const [proceed] = waiting;
      if (!proceed || inside.size >= atOnce) return;
      waiting.delete(proceed);
      inside.add(proceed);
      admit();
      proceed();
    });
  }

  return (_, reply, done) => {
    if (waiting.size >= mostWaiting)
      return done(Object.assign(new Error('too many requests are waiting'), { statusCode: 503, code: 'BUSY' }));
    const proceed = () => done();
    waiting.add(proceed);
    reply.raw.once('close', () => {
      waiting.delete(proceed);
      inside.delete(proceed);
      admit();
    });
    admit();
  };
}
