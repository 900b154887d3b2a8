import { MASK } from './mask.ts';

/** Tokens that their shape gives away. Each starts with a literal, so a scan stays linear. */
const TOKEN_SHAPES = [
  /sk-(?!(?:[a-z]{1,12}-){1,8}[a-z]{1,12}\d?(?![\w-]))[\w-]{20,}/, // OpenAI, Anthropic, OpenRouter
  /[sr]k_(?:live|test)_\w{10,}|whsec_\w{24,}/, // Stripe
  /gh[pousr]_\w{20,}|github_pat_\w{22,}|gl(?:pat|rt|dt)-[\w-]{20,}(?:\.\w{2,12}){0,2}/,
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b(?:[\s,/:|]{1,4}[A-Za-z\d+/]{40}(?![\w+/]))?/, // with the secret half, if it follows
  /AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}/,
  /xox[abeoprs]-[\w-]{8,}|xapp-\d-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
  /discord(?:app)?\.com\/api\/webhooks\/[\w/-]{30,}/,
  /(?:npm|hf|api_org|gsk|r8|sbp|pnu|rubygems|do[opr]_v1|shp(?:at|ss|ca|pa)|lin_api|ntn|glsa)_[A-Za-z\d]{30}\w*/,
  /(?:dckr_pat_|sb_secret_|figd_|fio-u-|duffel_(?:test|live)_|CLOJARS_|rdme_|fo1_|sgp_|sha256~|hvb\.|p8e-|HRKU-|tk-us-|dnkey-|tvly-|nvapi-|tskey-|sq0(?:atp|csp)-|PMAK-|ATATT|dp\.[ps]t\.)[\w=-]{20,}/,
  /(?:SK|key-|dapi|pul-[\da-f]{8})[\da-fA-F]{32}\b|[\da-f]{32}-us\d{1,2}\b/, // Twilio, Mailgun, Databricks, Mailchimp
  /(?:bot)?\d{8,10}:AA[\w-]{32,}|[MN][A-Za-z\d]{23,25}\.[\w-]{6}\.[\w-]{27,}/, // Telegram, Discord
  /(?:xai|pplx)-[A-Za-z\d]{30,}|pypi-AgE[\w-]{30,}|hvs\.[\w-]{24,}|AGE-SECRET-KEY-\w{40,}/,
  /SG\.[\w-]{16,64}\.[\w-]{16,}/,
  /gl(?:ptt|cbt|ft|ffct|imt|oas|soat|agent)-[\w-]{20,}|GR1348941[\w-]{20,}|gl[ca]_[A-Za-z\d+/]{32,}=*/, // GitLab, Grafana
  /(?:shippo_(?:live|test)|rdme|xkeysib|tfp|fm[12][ar]?|ops|s-s4t2(?:ud|af)|ico|re|pcsk|vc[pk]|cfut|sk)[_-](?=[\w+/=-]{0,40}?(?:\d[A-Za-z]{1,6}\d[A-Za-z]{1,6}\d|(?:[a-z]{1,2}[A-Z]{1,2}){4}))[\w+/=-]{30,}/,
  /[sr]k_prod_\w{16,}|(?:AKCp|cmVmd|ABSK|EZ[AT]K|EAA[MC])(?=[A-Za-z]{0,60}\d)[A-Za-z\d+/]{50,}=*|NR(?:AK|II|JS)-[\w-]{19,}|LTAI[A-Za-z\d]{20}\b/,
  /dt0c01\.\w{24}\.\w{64}|\w{14}\.atlasv1\.[\w=-]{60,}|pat[A-Za-z\d]{14}\.[\da-f]{64}|[\w~.]{3}\dQ~[\w~.-]{31,}|xoxe\.xox[bp]-[\w-]{30,}/, // Dynatrace, Terraform, Airtable, Entra
  /pscale_(?:pw|tkn|oauth)_[\w=.-]{32,}|(?:sntry[su]_|ops_eyJ|eyJrIjoi|ZXlKaGJHY2lP|bedrock-api-key-)[\w+/=-]{28,}|sm_[aps]at_\w{16,}|sq[apu]_[\da-f]{40}/,
  /[ps]at\.[\w-]{22}\.\w{24}\.\w{20}|\w{6}_\w{29}_mmk\b|API-[A-Z\d]{26}\b|v1\.0-[\da-f]{24}-[\da-f]{146}|AQVN[\w-]{35,}|webhook\.office\.com\/webhookb2\/[\w@/-]{60,}/, // Harness, MaxMind, Octopus, Cloudflare, Yandex, Teams
  /A3-[A-Z\d]{6}(?:-[A-Z\d]{5,11}){4,5}|FLWSECK(?:_TEST)?-[\w-]{12,}|[ps]k\.eyJ[\w.-]{40,}|hooks\.slack\.com\/(?:workflows|triggers)\/[\w/]{20,}/,
  /4b1d[A-Za-z\d]{38}\b|(?:sc|ext|scauth|authress)_[A-Za-z\d]{5,30}\.[A-Za-z\d]{4,6}\.acc[_-][\w-]{10,32}\.[\w+/=-]{30,}/, // ClickHouse, Authress
  /s\.(?=[A-Za-z\d]{0,22}?(?:\d[A-Za-z]{1,6}\d|(?:[a-z]{1,2}[A-Z]{1,2}){4}))[A-Za-z\d]{24}(?![\w(])/, // Vault before 1.10
  /(?:LS0tLS1CRUdJTi[A-Za-z\d]{0,16}?(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)|b3BlbnNzaC1rZXktdjE|MII[\w+/]{3}IBA)[\w+/=]{20,}(?:\r?\n[A-Za-z\d+/=]{40,}){0,200}/, // a private key without its header
  // A JWT. Its first part stops at a further start, so a long word full of them is not scanned again from each.
  /eyJ(?:(?![_-]eyJ)[\w-]){8,4096}\.[\w-]{8,}\.[\w-]*(?:\.[\w-]{16,}){0,2}/,
];
/** A token starts a word, or follows an underscore, an escape, a colour code or a diff's minus. */
const TOKEN_START = /(?:(?<![A-Za-z\d-])|(?<=\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,12}m|(?:^|\s)-)|(?<=-)(?=eyJ))/;
const TOKEN = new RegExp(`${TOKEN_START.source}(?:${TOKEN_SHAPES.map((shape) => shape.source).join('|')})`, 'g');

export function maskTokens(text: string): string {
  return text.replace(TOKEN, MASK);
}
