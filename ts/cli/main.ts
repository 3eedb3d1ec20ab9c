#!/usr/bin/env node
// Declares the commands. Each loads its own code when it runs, so that --help is quick.
import { availableParallelism, constants } from 'node:os';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { faultOf } from '../support/errors.js';
import { packageVersion } from '../support/package.js';
import { EXIT } from './exit-codes.js';

// sharp decodes on libuv's threads, of which there are otherwise only four.
process.env.UV_THREADPOOL_SIZE ??= String(Math.max(4, availableParallelism() + 1));

// Through `exit`, whose handlers remove unfinished files and wait for calls in flight.
for (const signal of ['SIGINT', 'SIGTERM'] as const)
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') console.error(`error: cannot write to standard output: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? EXIT.done : EXIT.failed);
});

function wholeNumber(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

const seed = (): Option =>
  new Option('--seed <n>', 'seed for everything drawn at random (default: 0)').argParser(wholeNumber);

const report = (): Option => new Option('--report <file.html>', 'also write a report, as one self-contained page');

const device = (): Option =>
  new Option('--device <device>', 'where backbones run (default: cpu)').choices(['cpu', 'gpu']);

const program = new Command('spectrograde')
  .description('Grade food from spectra, photos, cubes and sensors.')
  .version(packageVersion())
  .exitOverride();

/** Its `run` gets the arguments and options, and may return an exit code. */
type Handler = () => Promise<{ run(...args: never[]): unknown }>;

function command(usage: string, description: string, handler: Handler): Command {
  return program
    .command(usage)
    .description(description)
    .option('--threads <n>', 'threads to use (default: every core)', wholeNumber)
    .option('--json', 'print the result as JSON')
    .action(async (...args) => {
      process.exitCode = (await (await handler()).run(...(args.slice(0, -1) as never[]))) as number | undefined;
    });
}

function withReferences(command: Command): Command {
  return command
    .option('--white <file>', 'white reference, for rows that name none')
    .option('--dark <file>', 'dark reference, for rows that name none')
    .option('--background <auto|none|level>', "a cube's backdrop: found, absent, or all that is darker than this");
}

/** One set serves every command. A model remembers those that shape its inputs, so in scoring they have no effect. */
function withDataOptions(command: Command): Command {
  // Declaring them for every command would be a tenth of the time to start.
  if (!process.argv.includes(command.name())) return command;
  return withReferences(command.optionsGroup('Reading tables:'))
    .option('--target <column>', 'the column to predict')
    .option('--id <column>', 'the column of sample ids')
    .addOption(new Option('--join <by>', 'pair the rows of several tables by id or in order').choices(['id', 'row']))
    .addOption(
      new Option('--samples <in>', 'where the samples are (default: by the shape)').choices(['rows', 'columns']),
    )
    .option('--where <column=value>', 'use only the rows that match; may be repeated', repeatable)
    .option('--specimen <columns>', 'scans that share these give one result, or "none"')
    .option('--classes <a,b,c>', 'the classes, in their order')
    .option('--cut <15,20>', 'make ordered grades of a numeric target')
    .option('--grade-rule <file>', 'make ordered grades by a JSON rule')
    .optionsGroup('Reading tables to learn from (in scoring, the model decides these):')
    .option('--group <columns>', 'rows that share these stay in one fold, or "none" (default: found from the data)')
    .addOption(
      new Option('--task <task>', 'classes or numbers (default: by the target)').choices(['classify', 'regress']),
    )
    .option('--condition <column>', 'fresh, frozen and so on: forest-rfe selects bands within each')
    .option('--features <A,B,FIRST..LAST>', 'columns beside the target to use as the input "sensor"')
    .option('--axis <first:last>', 'the wavelengths of numbered columns')
    .addOption(new Option('--unit <unit>', 'the unit of the axis').choices(['nm', 'cm-1']))
    .option('--range <from:to,...>', 'use only these parts of the axis');
}

function withTrainingOptions(command: Command): Command {
  command
    .option('--backbone <name|file>', 'the network of every embed step: a name, or an ONNX file')
    .addOption(device())
    .option('--no-cache', 'do not keep the features of photos and fields on disk')
    .option('--pixels <n>', "how many of the cubes' pixels to learn from (default: 6000)", wholeNumber)
    .option('--folds <n>', 'folds of the estimate (default: 5)', wholeNumber)
    .addOption(seed())
    .addOption(report());
  return withDataOptions(command);
}

withTrainingOptions(
  command('train <tables...>', 'fit a model, and estimate how good it is', () => import('./train.js'))
    .requiredOption('--out <model>', 'the .sgm file to write')
    .option('--recipe <name|file>', 'a preset or a JSON file (default: auto)')
    .option('--int8', 'run a ResNet in 8-bit integers, if that validates as well on this data')
    .option('--no-validate', 'skip the estimate'),
);
withTrainingOptions(
  command('compare <tables...>', 'test recipes side by side on the same folds', () => import('./compare.js'))
    .option('--recipe <name|file>', 'a preset or a JSON file; repeat it', repeatable)
    .option('--study <name>', "a paper's grid of recipes: lamb, red-meat, fish, lettuce or plum")
    .addOption(new Option('--protocol <name>', "validate as the study's paper did").choices(['nested', 'paper'])),
);
withDataOptions(
  command(
    'predict <model> <inputs...>',
    'score tables, or spectrum files, photos and folders of them',
    () => import('./predict.js'),
  )
    .option('--out <file>', 'a .csv, .jsonl or .json file (default: standard output)')
    .option('--resume', 'finish an interrupted run to the same --out')
    .option('--queue <url>', 'have the workers on this Redis or Valkey server do the scoring')
    .addOption(device()),
);
command('worker', 'score the jobs of "predict --queue", until stopped', () => import('./worker.js'))
  .requiredOption('--queue <url>', 'a Redis or Valkey server: redis://[:PASSWORD@]HOST[:PORT]')
  .addOption(device());
withDataOptions(
  command(
    'measure <tables...>',
    "print each photo's red ratio and circularity, for a grade rule",
    () => import('./measure.js'),
  ),
);
withDataOptions(
  command(
    'evaluate <model> <tables...>',
    "compare a model's answers with known ones",
    () => import('./evaluate.js'),
  ).addOption(report()),
);
withDataOptions(
  command(
    'explain <model> <tables...>',
    'say which bands and features led to each answer',
    () => import('./explain.js'),
  )
    .option('--bands <n>', 'bands to cut a spectrum into (default: 20, or 16 through a network)', wholeNumber)
    .option('--permutations <n>', 'for each sample, where values are sampled', wholeNumber)
    .option('--heat-maps <n>', 'samples that get a heat map, where a network reads photos (default: 8)', wholeNumber)
    .addOption(seed())
    .addOption(report()),
);
withDataOptions(
  command('bench <model> <tables...>', "time a model's throughput, latency and stages", () => import('./bench.js'))
    .option('--save <file.json>', 'keep the result as a baseline')
    .option('--baseline <file.json>', 'exit with 1 if scoring is now slower than this')
    .option('--tolerance <percent>', 'the slowdown that is allowed (default: 20)', wholeNumber),
);
withDataOptions(
  command(
    'inspect <file>',
    'say what a file holds, what would be used, and what looks wrong',
    () => import('./inspect.js'),
  ),
);
command(
  'table <folder>',
  'make a table of the spectra and photos in a folder; subfolders become labels',
  () => import('./table.js'),
)
  .option('--pattern <regex>', 'the part of a name that is the specimen; named groups become columns')
  .option('--out <file>', 'a new .csv file (default: standard output)');
withReferences(
  command('map <model> <cube>', 'say what each pixel of an ENVI cube is', () => import('./map.js')).requiredOption(
    '--out <file.png>',
    'the picture; an ENVI raster goes beside it',
  ),
);
command(
  'transfer <model>',
  'carry a model to another instrument, from samples measured on both',
  () => import('./transfer.js'),
)
  .requiredOption('--from <table>', "the samples on the model's instrument")
  .requiredOption('--to <table>', 'the same samples on the new one, with the same ids')
  .requiredOption('--out <model>', 'the .sgm file to write')
  .option('--method <offset|slope-bias|pds>', 'the correction (default: chosen by cross-validation)')
  .option('--input <name>', 'which spectra to carry, if the model has several')
  .option('--id <column>', 'the column of sample ids')
  .addOption(new Option('--join <by>', 'pair the samples by id or in order').choices(['id', 'row']))
  .option('--axis <first:last>', "the wavelengths of the new instrument's numbered columns")
  .addOption(new Option('--unit <unit>', "the unit of the new instrument's axis").choices(['nm', 'cm-1']));
command(
  'recipes [name]',
  "list the presets, or print a preset or a model's recipe to edit",
  () => import('./recipes.js'),
);
command('demo', 'grade real meat spectra and a simulated study', () => import('./demo.js'))
  .option('--out <folder>', 'where its tables go (default: spectrograde-demo)')
  .addOption(seed());

// Not awaited: the bundled commands import this module, and would wait for it in turn.
program.parseAsync().catch(async (error) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  } else {
    const { code, message } = faultOf(error);
    (await import('./terminal.js')).warn(
      `error: ${message.replace(/^options\.(\w+)/, (_, name) => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`)} [${code}]`,
    );
    process.exitCode = code === 'INVALID_OPTION' ? EXIT.usage : EXIT.failed;
  }
});
