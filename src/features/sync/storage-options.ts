import { UserError } from '../../base/errors.ts';
import { type Address, isS3 } from './address.ts';
import type { Credentials } from './api.ts';

/** With no region at all, the client library would ask a cloud metadata address for one. */
const DEFAULT_REGION = 'us-east-1';
/** The library's defaults go on trying a dead server for three minutes. */
const PATIENCE = { connect_timeout: '5s', timeout: '30s', client_max_retries: '3', client_retry_timeout: '10' };

/** LanceDB's options for a store. Keys are always explicit, so that it never goes looking for some. */
export function storageOptions(address: Address, credentials: Credentials | undefined): Record<string, string> {
  if (!isS3(address)) return {};
  const { uri, endpoint, region = DEFAULT_REGION } = address;
  if (!credentials) {
    throw new UserError(
      `There are no credentials for ${uri}. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and run \`waymark sync\`.`,
    );
  }
  return {
    ...PATIENCE,
    aws_region: region,
    aws_access_key_id: credentials.accessKeyId,
    aws_secret_access_key: credentials.secretAccessKey,
    ...(credentials.sessionToken && { aws_session_token: credentials.sessionToken }),
    ...(endpoint && { aws_endpoint: endpoint, allow_http: String(endpoint.startsWith('http:')) }),
  };
}
