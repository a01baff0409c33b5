import assert from 'node:assert/strict';
import { readHistory } from '../../../src/approval/history';
import { type Editor, type EditorOptions, eventually, eventuallyPasses, useEditor } from '../../support/editor';
import { notificationsAtRest } from '../../support/editor/quiet';
import { Marker } from '../../support/marker';
import { pair } from '../../support/pairing';
import { Scratch } from '../../support/scratch';

export const config = '.vscode/mcp.json';

const asksForReview = (text: string) => /^Review .*MCP server/.test(text);

/** Call inside `describe`: an editor on a project that always has an approved control server. */
export class GateFixture {
  readonly scratch = new Scratch();
  readonly control = this.marker('control');
  readonly editor: Editor;

  constructor(options?: EditorOptions) {
    before('approve the control', () => {
      this.write({});
      this.scratch.approve('control');
    });
    this.editor = useEditor(this.scratch, options);
    before('pair the editor with the command line', () => pair(this.editor, this.scratch));
    afterEach('leave no dialog to the next test', async () => {
      while ((await this.editor.dialogs()).length > 0) await (await this.editor.dialog()).press('Escape');
    });
    beforeEach('clear the notifications', () => this.editor.command('notifications.clearAll'));
  }

  marker(name: string) {
    return new Marker(this.scratch, name);
  }

  /** Replaces the project's servers, but for the control. `rest` goes beside them in the file. */
  write(servers: Record<string, object>, rest = {}) {
    return this.scratch.write(config, { servers: { control: this.control.entry(), ...servers }, ...rest });
  }

  /** As `write`, and waits until VS Code has read the file. */
  async declare(servers: Record<string, object>, rest = {}) {
    this.write(servers, rest);
    await this.editor.loaded(servers);
  }

  async declareApproved(servers: Record<string, object>, rest = {}) {
    this.write(servers, rest);
    for (const name of Object.keys(servers)) this.scratch.approve(name);
    await this.editor.loaded(servers);
  }

  statusOf(name: string) {
    return this.scratch.scan().servers.find((server) => server.name === name).status;
  }

  /** Starts a server and returns the dialog that holds it. */
  async prompted(name: string, text: string | RegExp = `"${name}"`) {
    await this.editor.startServer(name);
    return this.editor.dialog(text);
  }

  /** Starts a server and waits until it has answered VS Code, with no dialog. */
  async assertStarts(name: string, marker: Marker) {
    await this.editor.stopServer(name);
    const before = handshakes(marker);
    await this.editor.startServer(name);
    await eventuallyPasses(async () => {
      if (handshakes(marker) > before) return;
      const { state, message = '' } = await this.editor.server(name);
      assert.fail(`${name} is ${state}. ${message} ${await this.editor.dialogs()}`);
    });
    assert.deepEqual(await this.editor.dialogs(), []);
  }

  /** Runs `attempt`, and shows that the marker saw nothing although the control started after it. */
  async assertUntouched(marker: Marker, attempt: () => Promise<unknown> = async () => {}) {
    const uses = () => marker.starts.length + marker.requests.length;
    const before = uses();
    await attempt();
    await this.assertStarts('control', this.control);
    assert.equal(uses(), before);
  }

  /** Waits until VS Code shows that we refused a server, and why. */
  async refusal(name: string, reason = /./) {
    await eventuallyPasses(async () => {
      const { message } = await this.editor.server(name, 'error');
      assert.match(message, /MCP Latch blocked/);
      assert.match(message, reason);
    });
  }

  /** Starts a server, cancels its dialog, and shows that it did not run. Returns the dialog's text. */
  async assertHeld(name: string, marker: Marker, text?: string | RegExp) {
    let shown: string;
    await this.assertUntouched(marker, async () => {
      const dialog = await this.prompted(name, text);
      shown = dialog.text;
      await dialog.click('Cancel');
      await this.refusal(name);
    });
    return shown;
  }

  /** Starts a server, and shows that it is refused with no dialog. */
  async assertRefused(name: string, marker: Marker, reason?: RegExp) {
    await this.assertUntouched(marker, async () => {
      await this.editor.command('workbench.mcp.stopServer', (await this.editor.server(name)).id);
      const before = this.blocks();
      await this.editor.startServer(name);
      // The state alone could be left from an earlier refusal.
      await eventually(() => this.blocks() > before);
      await this.refusal(name, reason);
    });
  }

  /** Shows that we asked nothing. */
  async assertQuiet() {
    const notifications = await notificationsAtRest(this.editor, this.scratch);
    assert.deepEqual([...(await this.editor.dialogs()), ...notifications.filter(asksForReview)], []);
  }

  async reviewNotifications() {
    return (await this.editor.notifications()).filter(asksForReview);
  }

  private blocks() {
    return readHistory(this.scratch.machine).filter(({ kind }) => kind === 'blocked').length;
  }
}

export function handshakes(marker: Marker) {
  return marker.calls.filter((method) => method === 'tools/list').length;
}
