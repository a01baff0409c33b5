// Drivers accept passwords that a URL parser rejects or cuts short, and a finding needs the password's place in the text.

/** In each, the last group is the password and the match ends with it. */
const grammars: readonly RegExp[] = [
  // Go's MySQL driver: user:password@tcp(host:port)/database
  /(?<![^\s"'=])[\w.-]{1,64}:(?!\/\/)(\S{1,200})(?=@(?:tcp[46]?|unix)\()/g,
  // Oracle: user/password@host:port/service
  /(?<![^\s"'=:])[A-Za-z][\w$#]{0,63}\/([^\s/@]{1,200})(?=@(?:\/\/)?[A-Za-z\d][\w.-]{0,200}(?::\d{2,5}[/:]|\/)\w)/g,
  // A database's URL, with "@" in the user or anything in the password
  /\b(?:postgres(?:ql)?|mysql|mariadb|mssql|sqlserver|oracle|mongodb|rediss?|amqps?|clickhouse|neo4j|bolt|snowflake)(?:\+\w{1,20})?:\/\/[^\s:/"']{0,200}:(?!\d{1,5}\/[\w-]*\?)([^\s"']{1,200})(?=@[\w[$])/g,
  // ODBC and ADO.NET: a value in braces or quotes may hold a semicolon
  /;\s?(?:pwd|password)\s?=\s?(\{(?:[^}]|\}\}){1,200}\}|[^;"'{\s][^;"']{0,200})/gi,
  /^(?:pwd|password)=(\{(?:[^}]|\}\}){1,200}\}|[^;"'{]{1,200})(?=;)/gi,
];

export function connectionPasswordsIn(text: string): { start: number; end: number }[] {
  return grammars.flatMap((grammar) =>
    Array.from(text.matchAll(grammar), ({ index, 0: whole, 1: password = '' }) => ({
      start: index + whole.length - password.length,
      end: index + whole.length,
    })),
  );
}
