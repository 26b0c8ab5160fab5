import { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { formatTable, note } from "../printing.ts";
import { addRemoteOptions, bankOrTest, type RemoteOptions, withClient } from "../remote.ts";

interface PublishOptions extends RemoteOptions {
  rollback?: true;
  withdraw?: string;
  rescore?: true;
  list?: true;
}

export const publishCommand: Command = addRemoteOptions(new Command("publish"))
  .description("make a model the one that a test's or a bank's new attempts get, or roll it back")
  .argument("[model]", "a folder that `workings train` wrote")
  .option("--rollback", "withdraw the current model, so that it scores nobody")
  .option("--withdraw <hash>", "withdraw an earlier model")
  .option("--rescore", "move finished attempts to the current model, after any publishing")
  .option("--list", "only list the models published so far")
  .action(async (folder: string | undefined, options: PublishOptions) => {
    const { rollback, withdraw, rescore, list } = options;
    const of = bankOrTest(options);
    const actions = [folder, rollback, withdraw, list].filter(Boolean).length;
    if (actions > 1 || (actions === 0 && !rescore) || (list && rescore))
      throw new InputError("Give one of a model folder, --rollback, --withdraw and --list, or --rescore alone.");
    const bundle = folder && (await (await import("../../runtime/bundle-folder.ts")).openBundle(folder));
    const { bank, current, history } = await withClient(options, async (client) => {
      let models = await (bundle ? client.publishModel(of, bundle) : client.listModels(of));
      const withdrawn = rollback ? models.current : withdraw;
      if (withdrawn) {
        models = await client.withdrawModel(of, withdrawn);
        note(`Withdrew ${withdrawn}.`);
      }
      return rescore ? client.rescore(of) : models;
    });
    const rows = history.map(({ model, publishedAt, withdrawnAt = "" }) => [model, publishedAt, withdrawnAt]);
    if (rows.length > 0) console.log(formatTable([["model", "published", "withdrawn"], ...rows]));
    if (!current) return note(`${bank} has no model.`);
    const others = rescore
      ? "Finished attempts get it too."
      : "An attempt that has a model keeps it, unless that is withdrawn.";
    note(`New attempts at ${bank} get ${current}. ${others}`);
  });
