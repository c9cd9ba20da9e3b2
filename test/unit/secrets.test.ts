import { expect, test } from 'vitest';
import { keptVariables } from '../../server/model/cluster/origin';
import { lineChanges, replacedIn } from '../../server/model/run/changes';
import { mask, Secrets } from '../../server/model/secrets';

const hidden = (text: string) => new Secrets().hide(text).replaceAll(mask, '*');
// Put together here, so that no scanner takes them for real ones.
const filler = (length: number) => 'a1B2c3D4e5'.repeat(9).slice(0, length);

test.each([
  ['env: {WANDB_API_KEY: 0123abcd, HF_TOKEN: "a b", N: 4}', 'env: {WANDB_API_KEY: *, HF_TOKEN: "*", N: 4}'],
  ['env:\n  DB_PASSWORD: correct horse battery # ours\n  N: 4', 'env:\n  DB_PASSWORD: * # ours\n  N: 4'],
  ['  # HF_TOKEN: &old abcdef', '  # HF_TOKEN: &old *'],
  ['export AWS_SECRET_ACCESS_KEY=wJal/K7+MDENG; run', 'export AWS_SECRET_ACCESS_KEY=*; run'],
  ["export MYSQL_PWD='a b'; setenv GITHUB_PAT abcdef", "export MYSQL_PWD='*'; setenv GITHUB_PAT *"],
  [
    'train --token=abc1 --api-key abc2 --password "a\\"b" --lr 0.1',
    'train --token=* --api-key * --password "*" --lr 0.1',
  ],
  ['train --token \\\n  abc1 --lr 0.1', 'train --token \\\n  * --lr 0.1'],
  ['args: [--token, abc1, "--password", "abc2", --lr, 1]', 'args: [--token, *, "--password", "*", --lr, 1]'],
  ['#SBATCH --export=ALL,API_TOKEN=abcdef', '#SBATCH --export=ALL,API_TOKEN=*'],
  ['CDS_KEY=1234:abcd SORT_KEY=accuracy', 'CDS_KEY=* SORT_KEY=accuracy'],
  ['TOKEN=${TOKEN:-abcde1}', 'TOKEN=${TOKEN:-*}'],
  [
    '{"apiKey":"abcdef","n":1} os.environ[\'HF_TOKEN\'] = \'abc\'',
    '{"apiKey":"*","n":1} os.environ[\'HF_TOKEN\'] = \'*\'',
  ],
  ['command: "curl -d {\\"password\\": \\"abcdef\\"}"', 'command: "curl -d {\\"password\\": \\"*\\"}"'],
  ['Sys.setenv(CDS_API_KEY = "12:ab"); token <- "abcde1"', 'Sys.setenv(CDS_API_KEY = "*"); token <- "*"'],
  ['aws configure set aws_secret_access_key abcdef', 'aws configure set aws_secret_access_key *'],
  ['git clone https://ann:p@ss@example.org/a.git', 'git clone https://ann:*@example.org/a.git'],
  [`pip install git+https://${filler(40)}@example.org/a`, 'pip install git+https://*@example.org/a'],
  ['403 for https://example.org/a.nc?X-Amz-Signature=ab12', '403 for https://example.org/a.nc?X-Amz-Signature=*'],
  ['curl -H "Authorization: Bearer abc.def" -u ann:abcdef url', 'curl -H "Authorization: Bearer *" -u ann:* url'],
  ['sshpass -p abcdef scp a b; mysql -u ann -pabcdef db', 'sshpass -p * scp a b; mysql -u ann -p* db'],
  ['curl -d done https://hooks.slack.com/services/T0/B0/abc', 'curl -d done https://hooks.slack.com/*'],
  [`wandb login ${filler(40)}; hf_${filler(34)} is not valid`, 'wandb login *; * is not valid'],
  [`cat >id <<E\n-----BEGIN RSA ${'PRIVATE'} KEY-----\nabc\n-----END RSA PRIVATE KEY-----\nE`, 'cat >id <<E\n*\nE'],
  ['env: {DB_PASSWORD: $ecretPw1}', 'env: {DB_PASSWORD: *}'],
  ["PASSWORD='$ecretPw1'; curl -u 'ann:$ecret' url", "PASSWORD='*'; curl -u 'ann:*' url"],
  [
    'echo "machine example.org login ann password abcdef" >.netrc',
    'echo "machine example.org login ann password *" >.netrc',
  ],
  ['machine example.org\n  login ann\n  password abcdef', 'machine example.org\n  login ann\n  password *'],
  ['curl -H "X-API-Key:abcdef" url', 'curl -H "X-API-Key:*" url'],
  ['DB_PW=abcdef DB_PASS=123456 NAS_PASS=hunter2 API_TOKENS=abc,def', 'DB_PW=* DB_PASS=* NAS_PASS=* API_TOKENS=*'],
  ['PASSWORD =  "x"', 'PASSWORD =  "*"'],
  ['lftp -u ann,abcdef example.org', 'lftp -u ann,* example.org'],
  ['https://example.org/a?sv=1&sig=ab%2F12&se=2', 'https://example.org/a?sv=1&sig=*&se=2'],
  [`--key ${filler(32)} sk-proj-${filler(40)}`, '--key * *'],
])('masks %s', (text, expected) => expect(hidden(text)).toBe(expected));

test.each([
  'env: {MAX_TOKENS: 4096, TOKENIZERS_PARALLELISM: false, TOKEN_FILE: /home/ann/.token}',
  'train --tokenizer sentencepiece --pad-token-id 50256 --use-auth-token --low-pass 0.25 --token "$HF_TOKEN"',
  'export HF_TOKEN=$(cat ~/.token) API_KEY=${MY_KEY} PWD=/home/ann',
  "sort --key=2,3 --sort-key score; KeyError: 'lr'; Missing key: encoder",
  'ssh://ann@example.org:22/data https://example.org:8443/a@b task-0123456789012345678901234',
  'git checkout 0123456789abcdef0123456789abcdef01234567',
  'SyntaxError: Unexpected token } in JSON',
  'axes: {sig: [0.0125, 0.025], signature: [hypoxia, interferon], secretion: [insulin], token: [the, cat]}',
  'train --pad-token 100000 --steps 100000 --batch_key sample_id1 --n-pass 2000 --n-pw 2000 --token "<unk>"',
  'Unexpected token: identifier',
  'FILE_PAT=*.nc START_PWD=/scratch/ann/run1 sk-learn-random-forest-baseline',
  `curl -H "Authorization: Bearer $token" -u ann:$PW -d 'a' url; lftp -u "ann,$PW"; DB_PW="$1"`,
])('leaves %s', (text) => expect(hidden(text)).toBe(text));

test('a secret that is known is masked wherever it occurs, also in an address and in a line that was cut', () => {
  const secrets = new Secrets();
  secrets.learn('export CDS_KEY=wJal/K7+MDENGbPxRf UNUSED_TOKEN=never-printed');
  const start = 'x'.repeat(290);
  const lines = ['401: wJal/K7+MDENGbPxRf', 'GET /wJal%2FK7%2BMDENGbPxRf/a', 'a wJal/K7+MD… b', `${start}wJal/K7+MD`];
  expect(lines.map((line) => secrets.hide(line))).toEqual([
    `401: ${mask}`,
    `GET /${mask}/a`,
    `a ${mask}… b`,
    start + mask,
  ]);
  expect([...secrets.masked]).toEqual(['CDS_KEY']);
});

test("a variable's value is found however the run file spells it", () => {
  const secrets = new Secrets();
  secrets.learnValues('DB_PASSWORD', ["it's-a-secret"]);
  secrets.learnValues('CREDENTIALS', ['first-line\nsecond-line\n']);
  const text = "a: &word 'it''s-a-secret'\nenv:\n  CREDENTIALS: |\n    first-line\n    second-line";
  expect(secrets.hide(text)).toBe(`a: &word '${mask}'\nenv:\n  CREDENTIALS: |\n    ${mask}\n    ${mask}`);
});

test('a name that only begins as a secret does stays', () => {
  const secrets = new Secrets();
  secrets.add('PASSWORD', 'climate-model-2024');
  expect(secrets.hide('climate-model')).toBe('climate-model');
});

test('a value of env is no variable', () => {
  const secrets = new Secrets();
  secrets.learnValues('DB_PASSWORD', ['$ecretPw1']);
  expect(secrets.hide('denied for $ecretPw1')).toBe(`denied for ${mask}`);
});

test('the values of an experiment are not taken for secrets', () => {
  const secrets = new Secrets();
  secrets.learnValues('sig', ['0.0125'], true);
  secrets.learnValues('signature', ['hypoxia'], true);
  secrets.learnValues('credential', ['bachelor'], true);
  secrets.learn('train --pad-token 100000 --api-key 200000');
  const line = 'hypoxia, bachelor: lr 0.0125 at step 100000 of 200000';
  expect(secrets.hide(line)).toBe(line);
});

test('a short secret is sought only as a word of its own', () => {
  const secrets = new Secrets();
  secrets.learn('PASSWORD=100000');
  expect(secrets.hide('1000000 0.100000 a100000 (100000) a%3D100000')).toBe(
    `1000000 0.100000 a100000 (${mask}) a%3D${mask}`,
  );
});

test('every row of a long column is known', () => {
  const secrets = new Secrets();
  const keys = Array.from({ length: 1000 }, (_, i) => `${filler(12)}${i}`);
  secrets.learnValues('api_key', keys, true);
  expect(new Set(keys.map((key) => secrets.hide(`401 for ${key}`)))).toEqual(new Set([`401 for ${mask}`]));
});

test('the lines that a correction replaced are read back', () => {
  expect(lineChanges('setup', 'a\nold', 'a\nnew').flatMap(replacedIn)).toEqual([{ name: '', text: 'old' }]);
});

test('what a report would mask is not stored with a job either', () => {
  const secret = {
    MYSQL_PWD: 'hunter2',
    GITHUB_PAT: filler(30),
    AUTHORIZATION: `Basic ${filler(20)}`,
    SLACK_WEBHOOK: `https://example.org/${filler(20)}`,
    CREDS: `ghp_${filler(30)}`,
  };
  const variables = { SAMPLE: 'C01', PAT: '*.nc', PW: '/opt/qe/bin/pw.x', URL: 'https://example.org/data' };
  expect(keptVariables({ given: { ...secret, ...variables }, inherited: {} }, '')).toEqual({
    variables,
    withheld: Object.keys(secret),
  });
});
