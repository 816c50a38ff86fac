// Runs software templates with Backstage's own validator, workflow runner and
// actions. GitHub is a stand-in: a folder to read from, and a record of the pull request.
//
// Each line of stdin is a request, {template, repository, engine, answers}, and
// gets one line of stdout: {files, output} or {error}.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const {pathToFileURL} = require('node:url');

const {ConfigReader} = require('@backstage/config');
const {ScmIntegrations} = require('@backstage/integration');
const {templateEntityV1beta3Validator} = require('@backstage/plugin-scaffolder-common');
const {validate} = require('jsonschema');
const nunjitsu = require('nunjitsu');
const nunjucks = require('nunjucks');
const YAML = require('yaml');

// Backstage has rendered with Nunjucks, and now does with Nunjitsu. This stands
// in for the second with the first, for the installations that still have that.
function nunjucksRenderer() {
  const env = new nunjucks.Environment([], {autoescape: false, tags: {variableStart: '${{', variableEnd: '}}'}});
  const set = (values, [key, ...rest], value) => ({...values, [key]: rest.length ? set(values[key], rest, value) : value});
  const prepareContext = values => ({values, withValue: (keys, value) => prepareContext(set(values, keys, value))});
  return {
    prepareContext,
    render: (text, values) => env.renderString(text, values),
    renderValue(text, {values}) {
      const [, expression] = text.match(/^\$\{\{((?:(?!\}\}).)+)\}\}$/) ?? [];
      if (!expression) return env.renderString(text, values);
      const json = env.renderString(`\${{ (${expression}) | dump }}`, values);
      return json === '' ? undefined : JSON.parse(json);
    },
  };
}

const engines = {nunjitsu: nunjitsu.createTemplateRenderer, nunjucks: nunjucksRenderer};
let engine = 'nunjitsu';
require.cache[require.resolve('nunjitsu')].exports = {...nunjitsu, createTemplateRenderer: options => engines[engine](options)};

// The packages export only their plugins, which need a whole backend around them.
const inside = (name, file) => require(path.join(path.dirname(require.resolve(name)), `${file}.cjs.js`));
const backend = file => inside('@backstage/plugin-scaffolder-backend', `scaffolder/${file}`);
const {NunjucksWorkflowRunner} = backend('tasks/NunjucksWorkflowRunner');
const {createFetchPlainAction} = backend('actions/builtin/fetch/plain');
const {createFetchPlainFileAction} = backend('actions/builtin/fetch/plainFile');
const {createFetchTemplateFileAction} = backend('actions/builtin/fetch/templateFile');
const {createFilesystemReadDirAction} = backend('actions/builtin/filesystem/read');
const {createPublishGithubPullRequestAction} = inside('@backstage/plugin-scaffolder-backend-module-github', 'actions/githubPullRequest');
const roadie = require('@roadiehq/scaffolder-backend-module-utils');

const integrations = ScmIntegrations.fromConfig(new ConfigReader({}));
const ignore = () => {};
const logger = {info: ignore, warn: ignore, error: ignore, debug: ignore, child: () => logger};
const instrument = () => ({add: ignore, record: ignore});

function standInGitHub(repository) {
  const local = url => path.join(repository, new URL(url).pathname.replace(/^\/example\/platform\/(tree|blob)\/main\//, ''));
  const files = {};
  return {
    files,
    reader: {
      readUrl: async url => ({buffer: () => fs.promises.readFile(local(url))}),
      readTree: async url => ({dir: ({targetDir}) => fs.promises.cp(local(url), targetDir, {recursive: true})}),
    },
    clientFactory: async () => ({
      async createPullRequest({changes}) {
        for (const [name, file] of Object.entries(changes[0].files)) files[name] = Buffer.from(file.content, file.encoding).toString();
        return {data: {number: 1, html_url: 'https://github.com/example/platform/pull/1', base: {ref: 'main'}}};
      },
    }),
  };
}

async function run(request, workingDirectory) {
  engine = request.engine;
  const template = YAML.parse(fs.readFileSync(request.template, 'utf8'));
  if (!(await templateEntityV1beta3Validator.check(template))) throw new Error('schema: this is no Template');
  for (const page of template.spec.parameters) {
    const {errors} = validate(request.answers, page);
    if (errors.length) throw new Error(`form: ${errors.join(', ')}`);
  }
  const {files, reader, clientFactory} = standInGitHub(request.repository);
  const actions = [
    createFetchPlainAction({reader, integrations}),
    createFetchPlainFileAction({reader, integrations}),
    createFetchTemplateFileAction({reader, integrations}),
    createFilesystemReadDirAction(),
    createPublishGithubPullRequestAction({integrations, clientFactory}),
    roadie.createParseFileAction(),
    roadie.createJSONataAction(),
    roadie.createWriteFileAction(),
  ];
  const runner = new NunjucksWorkflowRunner({
    actionRegistry: {get: async id => actions.find(action => action.id === id)},
    metrics: {createCounter: instrument, createHistogram: instrument},
    integrations, workingDirectory, logger,
  });
  const {output} = await runner.execute({
    spec: {
      apiVersion: template.apiVersion, steps: template.spec.steps, output: template.spec.output, parameters: request.answers,
      templateInfo: {entityRef: `template:default/${template.metadata.name}`, baseUrl: pathToFileURL(request.template).href},
    },
    cancelSignal: new AbortController().signal,
    getWorkspaceName: async () => 'task',
    getInitiatorCredentials: async () => ({}),
    emitLog: async () => {},
  });
  return {files, output: JSON.stringify(output)};
}

(async () => {
  for await (const line of readline.createInterface({input: process.stdin})) {
    const workingDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'scaffolder-'));
    const result = await run(JSON.parse(line), workingDirectory).catch(error => ({error: error.message}));
    fs.rmSync(workingDirectory, {recursive: true});
    console.log(JSON.stringify(result));
  }
})();
