import { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { formatTable, note } from "../printing.ts";
import { addRemoteOptions, type RemoteOptions, withClient } from "../remote.ts";

interface PublishOptions extends RemoteOptions {
  rollback?: true;
  list?: true;
}

export const publishCommand: Command = addRemoteOptions(new Command("publish"))
  .description("make a model the one that a test's new attempts get, or roll it back")
  .argument("[model]", "a folder that `workings train` wrote")
  .option("--rollback", "withdraw the current model")
  .option("--list", "only list the models published so far")
  .action(async (folder: string | undefined, options: PublishOptions) => {
    const { test, rollback, list } = options;
    if ([folder, rollback, list].filter(Boolean).length !== 1)
      throw new InputError("Give one of a model folder, --rollback and --list.");
    const bundle = folder && (await (await import("../../runtime/bundle-folder.ts")).openBundle(folder));
    const { current, published } = await withClient(options, async (client) => {
      if (bundle) return client.publishModel(test, bundle);
      const before = await client.listModels(test);
      if (!rollback || !before.current) return before;
      const after = await client.rollBackModel(test, before.current);
      note(`Withdrew ${before.current}.`);
      return after;
    });
    if (!current) return note(`${test} has no model.`);
    console.log(
      formatTable([["model", "published"], ...published.map(({ model, publishedAt }) => [model, publishedAt])]),
    );
    note(`New attempts at ${test} get ${current}. An attempt that has a model keeps it.`);
  });
