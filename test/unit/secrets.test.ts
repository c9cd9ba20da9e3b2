import { expect, test } from 'vitest';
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
  ['TOKEN=${TOKEN:-abcdef}', 'TOKEN=${TOKEN:-*}'],
  [
    '{"apiKey":"abcdef","n":1} os.environ[\'HF_TOKEN\'] = \'abc\'',
    '{"apiKey":"*","n":1} os.environ[\'HF_TOKEN\'] = \'*\'',
  ],
  ['command: "curl -d {\\"password\\": \\"abcdef\\"}"', 'command: "curl -d {\\"password\\": \\"*\\"}"'],
  ['Sys.setenv(CDS_API_KEY = "12:ab"); token <- "abcdef"', 'Sys.setenv(CDS_API_KEY = "*"); token <- "*"'],
  ['aws configure set aws_secret_access_key abcdef', 'aws configure set aws_secret_access_key *'],
  ['git clone https://ann:p@ss@example.org/a.git', 'git clone https://ann:*@example.org/a.git'],
  [`pip install git+https://${filler(40)}@example.org/a`, 'pip install git+https://*@example.org/a'],
  ['403 for https://example.org/a.nc?X-Amz-Signature=ab12', '403 for https://example.org/a.nc?X-Amz-Signature=*'],
  ['curl -H "Authorization: Bearer abc.def" -u ann:abcdef url', 'curl -H "Authorization: Bearer *" -u ann:* url'],
  ['sshpass -p abcdef scp a b; mysql -u ann -pabcdef db', 'sshpass -p * scp a b; mysql -u ann -p* db'],
  ['curl -d done https://hooks.slack.com/services/T0/B0/abc', 'curl -d done https://hooks.slack.com/*'],
  [`wandb login ${filler(40)}; hf_${filler(34)} is not valid`, 'wandb login *; * is not valid'],
  [`cat >id <<E\n-----BEGIN RSA ${'PRIVATE'} KEY-----\nabc\n-----END RSA PRIVATE KEY-----\nE`, 'cat >id <<E\n*\nE'],
])('masks %s', (text, expected) => expect(hidden(text)).toBe(expected));

test.each([
  'env: {MAX_TOKENS: 4096, TOKENIZERS_PARALLELISM: false, TOKEN_FILE: /home/ann/.token}',
  'train --tokenizer sentencepiece --pad-token-id 50256 --use-auth-token --low-pass 0.25 --token "$HF_TOKEN"',
  'export HF_TOKEN=$(cat ~/.token) API_KEY=${MY_KEY} PWD=/home/ann',
  "sort --key=2,3 --sort-key score; KeyError: 'lr'; Missing key: encoder",
  'ssh://ann@example.org:22/data https://example.org:8443/a@b task-0123456789012345678901234',
  'git checkout 0123456789abcdef0123456789abcdef01234567',
  'SyntaxError: Unexpected token } in JSON',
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
  secrets.learn("it's-a-secret", 'DB_PASSWORD');
  secrets.learn('first-line\nsecond-line\n', 'CREDENTIALS');
  const text = "a: &word 'it''s-a-secret'\nenv:\n  CREDENTIALS: |\n    first-line\n    second-line";
  expect(secrets.hide(text)).toBe(`a: &word '${mask}'\nenv:\n  CREDENTIALS: |\n    ${mask}\n    ${mask}`);
});

test('a name that only begins as a secret does stays', () => {
  const secrets = new Secrets();
  secrets.add('PASSWORD', 'climate-model-2024');
  expect(secrets.hide('climate-model')).toBe('climate-model');
});
