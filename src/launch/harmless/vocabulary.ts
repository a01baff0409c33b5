import { setOf } from '../unwrap/options';

/**
 * Words that are harmless wherever they stand. Nothing tells a subcommand from a password in small letters, so the
 * subcommands are listed. Stock passwords, such as "admin", "root" and "postgres", must stay off this list.
 */
const vocabulary = setOf(
  [
    // Subcommands
    `run exec start stop serve server servers launch connect install add sync compose container tool tools dlx x pip
    build watch up stdio mcp proxy bridge gateway agent cli api app daemon client init open list get set call use
    script workspace module plugin language lsp artisan boost manage activate source cd export echo`,
    // Settings
    `true false yes no on off none null all any auto default enabled disabled enable disable always never full minimal
    basic core standard strict safe unrestricted restricted read write only readonly ro rw require prefer verify allow
    deny trace debug info notice warn warning error fatal critical silent quiet verbose production prod development
    dev staging stage sandbox local remote global public private latest stable beta preview main headless isolated
    json jsonl yaml toml xml text markdown html csv png jpeg utf application event stream http https sse ws streamable
    tcp udp unix bind volume tmpfs host localhost linux windows darwin amd arm chromium chrome firefox webkit msedge
    node python php java git npm npx uvx docker ide assistant vscode prompt string pick command bypass unconfined`,
    // The names in connection strings, queries and options
    `type name id user username uid password passwd pwd pass token key secret auth authorization bearer access account
    address addr hostname port path dir directory file url uri endpoint database db dbname data initial catalog driver
    provider schema service instance encrypt trust trusted certificate integrated security persist multiple active
    result sets connection timeout pool pooling size min max ssl sslmode tls mode charset protocol protocols suffix
    shared src dst target destination region project ref features version format level log config options page limit
    transport jar cp classpath profile execution policy logo interactive non window style hidden encoded`,
    // Folders
    `bin lib dist out packages scripts docs modules venv vendor examples`,
  ].join(' '),
);

/** Such as `start-mcp-server`, `ERROR` or `Initial Catalog`. */
export function isVocabulary(text: string): boolean {
  if (vocabulary.has(text)) return true;
  if (text.length > 60 || !/^[A-Za-z][A-Za-z :_/-]*$/.test(text)) return false;
  return text.split(/[ :_/-]|(?<=[a-z])(?=[A-Z])/).every((word) => vocabulary.has(word.toLowerCase()));
}
