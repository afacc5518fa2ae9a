"""Training a RefineDet from nothing, with Adagrad."""

import math
from collections.abc import Callable, Sequence

import torch

from indexer.refinedet.design import Design
from indexer.refinedet.examples import Cropper, Example
from indexer.refinedet.loss import refinedet_loss
from indexer.refinedet.model import Model

_CROPS_A_STEP = 16
_LEARNING_RATE = 0.03
_WARM_UP_STEPS = 50
_WEIGHT_DECAY = 5e-4


def train(
    design: Design,
    examples: Sequence[Example],
    steps: int,
    device: torch.device,
    on_progress: Callable[[float], None],
) -> Model:
    torch.manual_seed(0)
    model, cropper = Model(design, device), Cropper(examples)
    network = model.network.train()
    optimiser = torch.optim.Adagrad(
        network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, foreach=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _pace(step, steps))
    for step in range(steps):
        pictures, boxes, labels = (torch.tensor(a).to(device) for a in cropper.batch(_CROPS_A_STEP))
        coarse, fine = network(pictures)
        optimiser.zero_grad()
        refinedet_loss(coarse, fine, boxes, labels).backward()
        optimiser.step()
        schedule.step()
        on_progress((step + 1) / steps)
    network.eval()
    return model


def _pace(step: int, steps: int) -> float:
    """Adagrad's first steps are its longest, so they are damped; the last ones settle it."""
    return min((step + 1) / _WARM_UP_STEPS, 1) * math.cos(math.pi / 2 * step / steps)
