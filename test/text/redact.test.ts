import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redact, redactDeep } from '../../src/text/redact.ts';
import { SECRETS, SETTINGS } from '../support/secrets.ts';

const [BEGIN, END] = ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----`);

describe('redact', () => {
  it.each(Object.entries(SETTINGS))('masks a secret in %s', (_, form) => {
    for (const secret of ['Zq7Xw2Lm9Rt4Yb6Nc8Vd', 'kWpzRbTnyQvLdxGhMsJc']) {
      expect(redact(form.replace('§', secret))).not.toContain(secret.slice(4));
    }
  });

  it.each(['$Qm48Tzr7Lp', '*hWqzTNbLrk!', '(x7Kp!2mQz'])('masks the password %s, which starts like code', (secret) => {
    for (const value of [secret, `'${secret}'`]) expect(redact(`DB_PASSWORD=${value}`)).toBe('DB_PASSWORD=[redacted]');
  });

  it.each(['\n', '\r\n', '\\n', ' ', '\n+', '" +\n  "', '\n    12\t', '\nweb-1 | info: '])(
    'masks a key with lines parted by %j, whichever end is cut off, and keeps the words around it',
    (gap) => {
      const pem = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({
        type: 'pkcs8',
        format: 'pem',
      });
      const lines = pem.toString().trim().split('\n');
      for (const part of [lines, lines.slice(0, 5), lines.slice(5)]) {
        const clean = redact(`Before it\n${part.join(gap)}\nWhy does it fail?`);
        expect(lines.filter((line) => line.length === 64 && clean.includes(line.slice(8, 24)))).toEqual([]);
        expect(clean).toMatch(/^Before it\n.*Why does it fail\?$/s);
      }
    },
  );

  it.each(Object.entries(SECRETS))('masks a bare %s credential', (_, secret) => {
    expect(redact(`use ${secret} for this`)).toBe('use [redacted] for this');
  });

  it.each([
    ['postgres://app:s3cr@t!@db.internal:5432/shop', 'postgres://app:[redacted]@db.internal:5432/shop'],
    ['redis://:hunter2@cache', 'redis://:[redacted]@cache'],
    ['password=hunter2 next', 'password=[redacted] next'],
    ['DB_PASSWORD: "correct horse"', 'DB_PASSWORD: [redacted]'],
    ['export SMTP_PASS=letmein', 'export SMTP_PASS=[redacted]'],
    ['{"client_secret": "abc"}', '{"client_secret": [redacted]}'],
    ['{\\"password\\":\\"hunter2\\"}', '{\\"password\\":[redacted]}'],
    ['aws_secret_access_key = wJalr/K7MDENG+bPxRfiCY', 'aws_secret_access_key = [redacted]'],
    ['GET /hook?token=9f8e7d6c5b', 'GET /hook?token=[redacted]'],
    ["const apiKey = 'a1b2c3';", 'const apiKey = [redacted];'],
    ['password=$ecr3t-w0rd', 'password=[redacted]'],
    ['DB_PASSWORD=Abc1(x)', 'DB_PASSWORD=[redacted]'],
    ['password: xK9[mP2!vL', 'password: [redacted]'],
    ['secret = Qw<7fT2z', 'secret = [redacted]'],
    [`key_${SECRETS.github}`, 'key_[redacted]'],
    ['Authorization: Bearer opaque.session.value', 'Authorization: Bearer [redacted]'],
    ['Authorization: Basic dXNlcjpwYXNz', 'Authorization: Basic [redacted]'],
    ['curl -s -u admin:hunter2 localhost', 'curl -s -u admin:[redacted] localhost'],
    ['mysql -u root -phunter2 shop', 'mysql -u root -p[redacted] shop'],
    ['login --password hunter2', 'login --password [redacted]'],
    ['my password is Tr0ub4dor, ok', 'my password is [redacted] ok'],
    ['a <private>one\ntwo</private> b <PRIVATE>never closed', 'a [redacted] b [redacted]'],
    ['a <private>one <private>two</private> three</private> b', 'a [redacted] b'],
    ['-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----\nok', '[redacted]\nok'],
    ['-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXk', '[redacted]'],
    [`"log line\\n${SECRETS.github}"`, '"log line\\n[redacted]"'],
    [`\x1b[32m${SECRETS.aws}\x1b[0m`, '[redacted]'],
    [`key\x1b[32m${SECRETS.github}`, 'key\x1b[32m[redacted]'],
    [`session_${SECRETS.jwt}`, 'session_[redacted]'],
    ['password=config.Abc1', 'password=[redacted]'],
    ['MAIL_PASSWORD=plum tree window\nPORT=25', 'MAIL_PASSWORD=[redacted]\nPORT=25'],
    ['use MAIL_PASS=wxyz abcd qrst mnop for now', 'use MAIL_PASS=[redacted] for now'],
    ['PGPASSWORD=hunter2 psql shop', 'PGPASSWORD=[redacted] psql shop'],
    ['a <private> tag, as in <private>this</private>, hides', 'a <private> tag, as in [redacted], hides'],
    ['<private>\nnever closed', '[redacted]'],
  ])('masks the secret in %j', (text, expected) => {
    expect(redact(text)).toBe(expected);
  });

  const [word, random] = ['Hunt3rTw0x', 'Zq7Xw2Lm9Rt4Yb6Nc8Vd3Kf5Hg1Jp0'];
  it.each([
    ...['DB_PW=%', 'Uid=sa;Pwd=%', "{ pass: '%' }", 'DB_PASSWORD_PROD=%', '<password>%</password>', '**Password:** %'],
    ...['- name: DB_PASSWORD\n  value: %', '{"name":"DB_PASSWORD","value":"%"}', 'password: |\n  %', 'password: `%`'],
    ...['const PASSWORD: &str = "%";', 'env["API_KEY"] = "%"', "define('DB_PASSWORD', '%')", 'password = b"%"'],
    ...['docker login -u bo -p %', 'redis-cli -a %', 'x --password "a % b"', 'echo % | docker login --password-stdin'],
    ...["CREATE USER a WITH PASSWORD '%'", 'login bo password %', 'the password for the staging db is %'],
    ...['postgres://u:%/a@host/db', 'user:%@tcp(db:3306)/x', '<private why="x">%</private>'],
    ...['BUNDLE_GEMS__CONTRIBSYS__COM: "bo:%"', 'bundle config set --local gems.example.com bo:%'],
  ])('masks a password in %j', (form) => {
    expect(redact(form.replace('%', word))).not.toContain(word);
  });

  it.each([`4b1d${'q7W'.repeat(12)}ab`, `s.${'q7W'.repeat(8)}`, `sc_abcde12.fg34.acc-hijklmnop56.${'q7W'.repeat(12)}`])(
    'masks %j with no name beside it',
    (token) => {
      expect(redact(`Try ${token} now`)).toBe('Try [redacted] now');
    },
  );

  it.each(['s.encodeBase64UrlSafeValue', `4b1d${'0a'.repeat(18)}`, 'BUNDLE_MIRROR__ALL=https://gems.example.com'])(
    'leaves %j, which only resembles a token',
    (text) => expect(redact(text)).toBe(text),
  );

  it.each([
    ...['STRIPE_KEY=#', 'APP_KEY=base64:#=', 'GITHUB_TOKEN_RO=#', 'Cookie: session=#; a=b', 'https://#@example.com/a'],
    ...['/blob?sv=2020&sig=#', 'Authorization: #', 'my API key: #', 'here is the token #', '"auth": "#=="'],
    ...['dckr_pat_#', 'bot123456789:AA#abc', 'q%3Dghp_#', '-sk-proj-#', `${SECRETS.aws},#0123456789`],
  ])('masks a key in %j', (form) => {
    expect(redact(form.replace('#', random))).not.toContain(random);
  });

  it.each([
    'const password = form.password;',
    'MAX_TOKEN = 100000',
    'token: string',
    'curl -u "bo:$API_TOKEN" localhost',
    '--- PASS: TestE2E_SignsIn (0.2s)',
    't.Errorf("password = %q", got)',
    '  --api-token string   the token to use',
    'secret: SecretStr',
    'password = config.db_password',
    'TOKEN_URL=https://example.com/oauth2/token',
    'PASSWORD_MIN_LENGTH=12',
    'fields = ("password", "email")',
    'API_KEY=your-key-here',
    '\x1b[31mInvalid password\x1b[0m: try again',
    'The schema has a <private> element. Parse it.',
    'List<Private> is the type, and <private>, the tag.',
    `It starts with ${BEGIN} and ends with ${END}, always.`,
    `${BEGIN}\nThat line means PKCS8.`,
    `pem.replace("${BEGIN}", "").replace("${END}", "")`,
    'user.password = hashedPassword;',
    'connect(password=password, api_key=api_key)',
    'const accessToken = response.data.access_token;',
    'const resetPassword = async (req, res) => {',
    'fetch(url, { credentials: "include" })',
    'print("Enter password: ", end="")',
    'pub api_key: &str,',
    'secret: Vec<u8>,',
    'const password = sha256(input);',
    'connect(password=read_secret(path))',
    'UPDATE users SET password = ?',
    'key: "user-settings-panel-2"',
    'the token is sha256 hashed',
    'add a --token flag',
    'http://localhost:3000?email=a@example.com',
    'the `<private>` tag hides text',
    'PWD=/home/me2/app',
    'SyntaxError: Unexpected token: else',
    "Unexpected token: '}'",
    'function login(password: string, token: Token) {}',
    'const token = await getToken(user);',
    'password = os.environ["DB_PASSWORD"]',
    'apiKey: process.env.API_KEY,',
    'PASSWORD=$DB_PASSWORD',
    'if (password === confirmation) return;',
    'max_tokens: 4096',
    'the password is required',
    'open http://localhost:3000/users/@me',
    'git checkout task-1234-add-the-new-checkout-page',
    'commit 4f3c2b1a0d9e8f7a6b5c4d3e2f1a0b9c8d7e6f5a',
    '--- PASS: TestLogin (0.01s)',
    '--- FAIL: TestResetPassword: want 3, got 4',
    'tests/test_auth.py::test_token: FAILED',
  ])('leaves %j alone', (text) => {
    expect(redact(text)).toBe(text);
  });

  it('masks a credential wherever it stands, and changes nothing the second time', () => {
    const gap = fc.constantFrom(' ', '\n', '=', '"', '(', ': ', '/');
    const secret = fc.constantFrom(...Object.values(SECRETS));
    fc.assert(
      fc.property(fc.string(), gap, secret, gap, fc.string(), (before, open, value, close, after) => {
        const clean = redact(before + open + value + close + after);
        expect(clean).not.toContain(value.slice(-12));
        expect(redact(clean)).toBe(clean);
      }),
      { seed: 11, numRuns: 300 },
    );
  });
});

it('redactDeep reaches nested strings and masks fields named like secrets', () => {
  const payload = { input: { args: [`echo ${SECRETS.npm}`], password: 'plain', count: 2 }, done: null };
  expect(redactDeep(payload)).toEqual({
    input: { args: ['echo [redacted]'], password: '[redacted]', count: 2 },
    done: null,
  });
});
