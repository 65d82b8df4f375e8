"""What an audit says of one layer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LayerAudit:
    """One layer, with its LayerNorm and its residual connection.

    If no theorem covers it, its three bounds are None.

    Attributes
    ----------
    name
        "attention 1", "feed-forward 1", ..., "final norm", or else the module's name.
    weight_norms
        The operator norm of each matrix, with the gain of any LayerNorm before it folded in.
    measured
        The largest operator norm of the layer's Jacobian found at the inputs: a lower bound.
    local_bound
        An upper bound on that norm at the inputs.
    lipschitz_bound
        An upper bound on the Lipschitz constant, in the Frobenius norm, over all sequences
        no longer than the inputs, and within `radius` if there is one.
    token_norm
        The Euclidean length of the longest token that left the layer.
    token_norm_bound
        An upper bound on it, for all sequences whose tokens start no longer than the inputs'.
        After other code than bounded layers, they start afresh from the tokens that it gave.
    unbounded_because
        Why the layer has no bounds, or None if it has them.
    radius
        For Post-LN attention, the length of the longest entering token that `lipschitz_bound`
        allows. It is the bound on the tokens of the layer before, or else the longest given.
    """

    name: str
    weight_norms: dict[str, float]
    measured: float
    local_bound: float | None
    lipschitz_bound: float | None
    token_norm: float
    token_norm_bound: float | None
    unbounded_because: str | None = None
    radius: float | None = None
