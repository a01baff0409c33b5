/** One word of a POSIX shell that stands for exactly this text. */
export function posixString(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
