interface AwsVariables {
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  endpoint?: string;
  region?: string;
}

/** What the standard AWS variables say. One that is empty counts as unset. */
export function awsVariables(env: Record<string, string | undefined>): AwsVariables {
  const first = (...names: string[]): string | undefined => names.map((name) => env[name]?.trim()).find(Boolean);
  const accessKeyId = first('AWS_ACCESS_KEY_ID');
  const secretAccessKey = first('AWS_SECRET_ACCESS_KEY');
  const sessionToken = first('AWS_SESSION_TOKEN');
  return {
    credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
    endpoint: first('AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL', 'AWS_ENDPOINT'),
    region: first('AWS_REGION', 'AWS_DEFAULT_REGION'),
  };
}
