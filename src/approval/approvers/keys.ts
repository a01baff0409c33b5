import { createPrivateKey, createPublicKey, generateKeyPairSync, sign, verify, type KeyObject } from 'node:crypto';
import { kept } from '../../base/collections';
import { digest } from '../../base/digest';
import { canonicalJson } from '../../base/json';

const prefix = 'ed25519:';

/** Part of what is signed, so that a signature made for one purpose serves no other. */
export type Purpose = 'record' | 'export';

export interface Signed<Content> {
  /** The key that the file claims. It proves nothing until it is found among the trusted ones. */
  readonly approver: string;
  readonly signature: string;
  readonly content: Content;
}

export function isKey(value: unknown): value is string {
  return typeof value === 'string' && /^ed25519:[\w-]{43}$/.test(value);
}

/** 64 bits for a person to compare, such as `3F9A-11C0-7B2E-D458`. */
export function shortCode(keys: readonly string[]): string {
  return digest(keys)
    .slice(0, 16)
    .toUpperCase()
    .replace(/(.{4})(?!$)/g, '$1-');
}

export function newPrivateKey(): string {
  return generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

export class Signer {
  readonly key: string;
  private readonly privateKey: KeyObject;

  constructor(pem: string) {
    this.privateKey = createPrivateKey(pem);
    this.key = prefix + (createPublicKey(this.privateKey).export({ format: 'jwk' }).x ?? '');
  }

  sign<Content>(purpose: Purpose, content: Content): Signed<Content> {
    const signature = sign(null, messageFor(purpose, content), this.privateKey).toString('base64url');
    return { approver: this.key, signature, content };
  }
}

const publicKeys = new Map<string, KeyObject>();

/** Whether the claimed key signed this content. Whether that key may approve is the caller's question. */
export function isIntact(purpose: Purpose, { approver, signature, content }: Signed<unknown>): boolean {
  if (!isKey(approver) || typeof signature !== 'string' || content === undefined) return false;
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: approver.slice(prefix.length) };
  const key = kept(publicKeys, approver, () => createPublicKey({ format: 'jwk', key: jwk }));
  return verify(null, messageFor(purpose, content), key, Buffer.from(signature, 'base64url'));
}

function messageFor(purpose: Purpose, content: unknown): Buffer {
  return Buffer.from(`mcp-latch ${purpose} 1\n${canonicalJson(content)}`);
}
