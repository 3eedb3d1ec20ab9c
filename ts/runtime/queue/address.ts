import { isIP } from 'node:net';
import { fail, messageOf } from '../../support/errors.js';

const USUAL_PORT = 6379;

/** Where a queue's server is. A URL may hold a password, so no message repeats one. */
export class Address {
  /** The host and port. */
  readonly name: string;
  readonly options: { host: string; port: number; db: number; username: string; password: string; tls?: object };

  constructor(given: string) {
    try {
      const { protocol, hostname, port, pathname, search, hash, username, password } = new URL(given);
      if (!/^rediss?:$/.test(protocol) || !hostname || !/^\/?\d*$/.test(pathname + search + hash)) throw new Error();
      const host = hostname.replace(/^\[|\]$/g, '');
      this.options = {
        host,
        port: Number(port || USUAL_PORT),
        db: Number(pathname.slice(1)),
        username: decodeURIComponent(username),
        password: decodeURIComponent(password) || process.env.SPECTROGRADE_QUEUE_PASSWORD || '',
        tls: protocol === 'rediss:' ? { servername: isIP(host) ? undefined : host } : undefined,
      };
      this.name = `${hostname}:${this.options.port}`;
    } catch {
      fail(
        'INVALID_OPTION',
        'options.queue: expected redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS; percent-encode any / ? # or % in the password',
      );
    }
  }

  /** A server quotes the arguments of a command that it does not know, and those may be the password. */
  describe(error: unknown): string {
    const first = error instanceof AggregateError ? error.errors[0] : error;
    return messageOf(first)
      .replace(/,? with args beginning with.*/s, '')
      .replace(/^Unknown RESP type.*/s, 'it is not Redis or Valkey');
  }
}
