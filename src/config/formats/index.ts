import { withoutByteOrderMark } from '../../base/files';
import { Document, type Format, type Parsed } from '../document';
import { frontmatterOf, parseFrontmatter } from './frontmatter';
import { parseJson } from './json';
import type { Keep } from './plain-json';
import { parseToml } from './toml';
import { TreeBuilder } from './tree';
import { parseYaml } from './yaml';

// These two libraries build a syntax tree that is some hundred times the size of the text.
const maxYamlKilobytes = 128;
const maxTomlKilobytes = 256;

function parse(format: Format, text: string, keep?: Keep): Parsed {
  if (format === 'json') return parseJson(text, keep);
  if (format === 'toml') return tooLarge(text, 'TOML', maxTomlKilobytes) ?? parseToml(text);
  if (format === 'yaml') return tooLarge(text, 'YAML', maxYamlKilobytes) ?? parseYaml(text);
  const found = frontmatterOf(text);
  if (!found) return TreeBuilder.build(() => undefined);
  return tooLarge(found.yaml, 'frontmatter', maxYamlKilobytes) ?? parseFrontmatter(found.yaml, found.start);
}

function tooLarge(text: string, format: string, kilobytes: number): Parsed | undefined {
  if (text.length <= kilobytes * 1024) return undefined;
  return TreeBuilder.build((tree) => tree.giveUp(0, `larger than the limit of ${kilobytes} KB for ${format}`));
}

function formatOf(file: string): Format {
  if (/\.toml$/i.test(file)) return 'toml';
  return /\.ya?ml$/i.test(file) ? 'yaml' : /\.md$/i.test(file) ? 'frontmatter' : 'json';
}

/** Parses `text` in the format that the name of `file` implies. Never throws on bad input: see `Document.flaws`. */
export function parseDocument(file: string, text: string, keep?: Keep): Document {
  const format = formatOf(file);
  const content = withoutByteOrderMark(text);
  return new Document(format, content, parse(format, content, keep), content.length < text.length);
}
