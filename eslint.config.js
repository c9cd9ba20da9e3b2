import js from '@eslint/js';
import next from '@next/eslint-plugin-next';
import hooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';

// A folder may import only from the layers after its own.
const layers = [
  ['cli'],
  ['api'],
  ['engine'],
  ['relay'],
  ['sources', 'schedulers', 'collect', 'store'],
  ['hosts', 'formats'],
  ['system'],
  ['model'],
];

const forbid = (regex, message) => ({ 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] });

const layering = layers.flatMap((layer, depth) =>
  layer.map((folder) => {
    const banned = layers.slice(0, depth + 1).flatMap((names) => names.filter((name) => name !== folder));
    const io = folder === 'model' ? '^node:|' : '';
    // The model has a folder `api` of its own.
    const own = folder === 'model' ? '(?!\\.\\./api/[\\w-]*views$)' : '';
    return {
      files: [`server/${folder}/**`],
      rules: forbid(
        `${io}^@/|^${own}(\\.\\./)+(${[...banned, 'app', 'components'].join('|')})(/|$)`,
        'Imports point one way: see docs/architecture.md.',
      ),
    };
  }),
);

export default ts.config(
  { ignores: ['dist', 'out', '.next', '.dev', 'test-results', 'next-env.d.ts'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{app,components,dev,server}/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['test/**/*.ts'], extends: [ts.configs.recommended] },
  {
    files: ['test/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: "CallExpression[callee.name=/^(exec|execFile|spawn)Sync$/]:not(:has(Property[key.name='timeout']))",
          message: 'If this hangs, so does the whole suite. Use runProgram, or give it a timeout.',
        },
      ],
    },
  },
  {
    files: ['{app,components}/**/*.{ts,tsx}'],
    extends: [hooks.configs.flat.recommended, next.configs.recommended],
    rules: {
      ...forbid('^node:|/server/(?!model/)', 'The browser imports only server/model.'),
      // next/image needs a server that resizes, and the pages are a static export.
      '@next/next/no-img-element': 'off',
    },
  },
  {
    files: ['{app,components}/**/*.{ts,tsx}', 'server/cli/**', 'server/model/api/calls.ts'],
    rules: {
      '@typescript-eslint/no-import-type-side-effects': 'error',
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^zod$|/routes(/|$)|(/|-)views$',
              allowTypeImports: true,
              message: 'Import only its types, or zod slows the start of every page and command.',
            },
          ],
        },
      ],
    },
  },
  {
    files: ['server/{engine,model,sources,store}/**'],
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: 'The time of day may be set back. Use a Clock.' },
      ],
    },
  },
  {
    files: ['server/{api,engine}/**'],
    ignores: ['server/engine/outputs/safeguard.ts', 'server/engine/{launched,adopted}/driver.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'MemberExpression[property.name=/^(erase|moveOver|rewrite)$/]',
          message: 'Only the safeguard replaces or deletes outputs: see docs/architecture.md.',
        },
      ],
    },
  },
  ...layering,
);
