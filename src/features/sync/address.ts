import { isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../base/errors.ts';

/** Where a shared store is. It holds no secret, so it may be saved and shown. */
export interface Address {
  /** `s3://bucket/prefix`, or an absolute path. */
  uri: string;
  endpoint?: string;
  region?: string;
}

const S3 = /^s3:\/\/[a-z\d][a-z\d._-]{1,254}(?:\/[\w!.*'()=+/-]*)?$/i;

export function isS3({ uri }: Address): boolean {
  return uri.startsWith('s3://');
}

/** The text is never repeated in the message. */
function refuseCredentials(name: string, url: string): void {
  if (!/[@?#]/.test(url)) return;
  throw new UsageError(
    `${name}: expected no credentials or query in it. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`,
  );
}

function parseEndpoint(endpoint: string): string {
  refuseCredentials('endpoint', endpoint);
  if (!/^https?:\/\//.test(endpoint) || !URL.canParse(endpoint)) {
    throw new UsageError('endpoint: expected an address that starts with http:// or https://');
  }
  return new URL(endpoint).href.replace(/\/$/, '');
}

/** A relative folder is taken from `directory`. */
export function parseAddress({ uri, endpoint, region }: Address, directory?: string): Address {
  if (!/^[a-z][\w+.-]+:\//i.test(uri)) {
    if (!directory && !isAbsolute(uri)) throw new UsageError('uri: expected an absolute path');
    return { uri: resolve(directory ?? '', uri) };
  }
  refuseCredentials('uri', uri);
  if (uri.startsWith('file:///')) return { uri: resolve(fileURLToPath(uri)) };
  if (!S3.test(uri)) throw new UsageError('uri: expected s3://bucket/prefix or a folder');
  const path = uri.slice('s3://'.length).split('/').filter(Boolean).join('/');
  return { uri: `s3://${path}`, endpoint: endpoint && parseEndpoint(endpoint), region };
}
