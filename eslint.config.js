import js from '@eslint/js';

/** @param {string} selector @param {string} what */
const unjoinable = (selector, what) => ({selector, message: `Modules.java cannot join ${what}.`});

export default [
  {ignores: ['**/target/']},
  js.configs.recommended,
  {
    rules: {
      // tsc knows the browser's names.
      'no-undef': 'off',
      'no-unused-vars': ['error', {argsIgnorePattern: '^_'}],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      eqeqeq: 'error',
      'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML']
        .map(property => ({property, message: "The application's text must never become markup."}))],
    },
  },
  {
    files: ['*/src/main/**/*.js'],
    rules: {
      'no-restricted-syntax': [
        'error',
        unjoinable('ImportDefaultSpecifier, ImportNamespaceSpecifier, ImportExpression', 'this kind of import'),
        unjoinable('ExportDefaultDeclaration, ExportAllDeclaration, ExportSpecifier', 'this kind of export'),
        unjoinable('ExportNamedDeclaration > VariableDeclaration[kind!="const"]', 'an exported variable'),
        unjoinable('ExportNamedDeclaration > VariableDeclaration[declarations.length>1]', 'several names in one export'),
        unjoinable('ExportNamedDeclaration > VariableDeclaration > VariableDeclarator[id.type!="Identifier"]', 'an exported pattern'),
      ],
    },
  },
];
