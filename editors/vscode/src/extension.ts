// The extension draws what trace lsp tells it, and decides nothing itself.
import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

/** A run of AI lines. They count from 0, and end is the last. */
type Mark = { start: number; end: number };

/** How long typing must pause before the marks are asked for again, in milliseconds. */
const typingPause = 250;

const marksOf = new WeakMap<vscode.TextDocument, Mark[]>();
let client: LanguageClient;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const program = settings().get("path", "trace");
  const options: LanguageClientOptions = {
    documentSelector: [{ scheme: "file" }],
    initializationOptions: { ownMarks: true },
    middleware: {
      provideHover: async (document, position, token, next) => withLink(await next(document, position, token), document, position.line),
    },
  };
  client = new LanguageClient("trace", "Trace", { command: program, args: ["lsp"] }, options);
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`Trace cannot start "${program} lsp". Install Trace, or set trace.path to the program.`);
    return;
  }

  const gutter = vscode.window.createTextEditorDecorationType({
    gutterIconPath: context.asAbsolutePath("mark.svg"),
    gutterIconSize: "contain",
  });
  let pause: NodeJS.Timeout | undefined;
  const redraw = (): void => {
    clearTimeout(pause);
    pause = setTimeout(() => vscode.window.visibleTextEditors.forEach((editor) => void draw(editor, gutter)), typingPause);
  };
  context.subscriptions.push(
    gutter,
    client.onNotification("trace/marksChanged", redraw),
    vscode.window.onDidChangeVisibleTextEditors(redraw),
    vscode.workspace.onDidChangeConfiguration(redraw),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === "file") redraw();
    }),
    vscode.commands.registerCommand("trace.openConversation", openConversation),
    vscode.commands.registerCommand("trace.toggleMarks", () => settings().update("marks", !settings().get("marks"), vscode.ConfigurationTarget.Global)),
  );
  redraw();
}

export async function deactivate(): Promise<void> {
  if (client.isRunning()) await client.stop();
}

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("trace");
}

async function draw(editor: vscode.TextEditor, gutter: vscode.TextEditorDecorationType): Promise<void> {
  const { document } = editor;
  if (document.uri.scheme !== "file") return;
  const version = document.version;
  const marks = await client.sendRequest<Mark[]>("trace/marks", { uri: document.uri.toString() });
  if (document.version !== version) return; // The edit has asked for newer ones.
  marksOf.set(document, marks);
  const shown = settings().get("marks") ? marks : [];
  editor.setDecorations(gutter, shown.map(({ start, end }) => new vscode.Range(start, 0, end, 0)));
}

/** Only our own link may run a command: the server's text is not trusted. */
function withLink(hover: vscode.Hover | null | undefined, document: vscode.TextDocument, line: number): vscode.Hover | null | undefined {
  if (hover && marksOf.get(document)?.some(({ start, end }) => start <= line && line <= end)) {
    const argument = encodeURIComponent(JSON.stringify([document.uri.toString(), line])).replaceAll(")", "%29").replaceAll("(", "%28");
    const link = new vscode.MarkdownString(`[Open the conversation](command:trace.openConversation?${argument})`);
    link.isTrusted = { enabledCommands: ["trace.openConversation"] };
    hover.contents.unshift(link);
  }
  return hover;
}

/** The hover's link names a line. The menus name none, and mean the cursor's. */
async function openConversation(uri?: unknown, line?: unknown): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const place = typeof line === "number" ? { uri, line } : { uri: editor?.document.uri.toString(), line: editor?.selection.active.line };
  try {
    await client.sendRequest("workspace/executeCommand", { command: "trace.conversation", arguments: [place] });
  } catch (error) {
    void vscode.window.showInformationMessage(error instanceof Error ? error.message : String(error));
  }
}
