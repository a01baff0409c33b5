import * as vscode from 'vscode';

type Level = 'Information' | 'Warning' | 'Error';

/** Shows a notification whose one button runs a command. */
export async function offer(
  level: Level,
  message: string,
  button: string,
  ...command: [string, ...unknown[]]
): Promise<void> {
  if (await vscode.window[`show${level}Message`](message, button)) await vscode.commands.executeCommand(...command);
}
