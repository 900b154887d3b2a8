/** Made-up credentials, put together here so that no scanner takes this file for a leak. */
const filler = (length: number) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(4).slice(0, length);

export const SECRETS = {
  anthropic: `sk-${'ant'}-api03-${filler(60)}`,
  openai: `sk-${'proj'}-${filler(48)}`,
  github: `gh${'p'}_${filler(36)}`,
  githubFineGrained: `github_${'pat'}_${filler(60)}`,
  aws: `AK${'IA'}Q3ZP7W2M5XN8RT4V`,
  google: `AI${'za'}${filler(35)}`,
  slack: `xo${'xb'}-1234567890-${filler(24)}`,
  stripe: `sk_${'live'}_${filler(24)}`,
  npm: `np${'m'}_${filler(36)}`,
  jwt: `ey${'J'}hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTYifQ.${filler(43)}`,
};
