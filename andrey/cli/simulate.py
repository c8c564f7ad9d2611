import json

import click

from andrey.cli.options import check_output, parameter_options, parse_parameters
from andrey.files import write_atomically


@click.command()
@click.argument("regime", default="linear_gauss_er")
@parameter_options(["d", "n", "seed", "degree", "weights", "noise"], "simulate")
@click.option("--out", metavar="PATH", help="The CSV file for the rows. Default: standard output.")
@click.option("--truth", metavar="PATH", help="A JSON file for the true graph.")
@click.option("--targets", metavar="PATH", help="A TOML file for what each experiment set.")
def simulate(
    regime: str, out: str | None, truth: str | None, targets: str | None, **options: str | None
) -> None:
    """Draw data from a random graph.

    REGIME is linear_gauss_er (the default), latent_gauss_er, lingam_sf, nonlinear_anm_er, linear,
    skewed, heavy, curved, spread, products, distorted, outliers, likert, counts, mixed, factors,
    experiments, series, gaussian_process, gaussian_process_joint or gaussian_process_distorted.
    """
    params = parse_parameters(options, "simulate")
    check_output(out, (".csv",))
    check_output(truth, (".json",), [out])
    check_output(targets, (".toml",), [out, truth])

    from andrey import data
    from andrey.result import StructureOutput

    dataset = data.simulate(regime, **params)
    if targets is not None:
        if dataset.targets is None:
            raise click.UsageError("--targets only serves the regime experiments.")
        lines = [f"{name} = {json.dumps(own)}\n" for name, own in dataset.targets.items()]
        write_atomically(targets, "".join(lines))
    if truth is not None:
        StructureOutput(dataset.truth, None, {"regime": regime, "params": params}).save(truth)
    rows = dataset.data.to_csv(index=False, lineterminator="\n")
    if out is None:
        click.echo(rows, nl=False)
    else:
        write_atomically(out, rows)
