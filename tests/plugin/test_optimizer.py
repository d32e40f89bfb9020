"""The arithmetic of `answer_adam`, against values computed by hand or by torch."""

import torch

from headword.plugin.optim.answer_adam import AnswerAdam, AnswerAdamConfig


def build_parameter(values, **attributes):
    parameter = torch.nn.Parameter(torch.tensor(values))
    vars(parameter).update(attributes)
    return parameter


def build_optimizer(parameters, **options):
    optimizer = AnswerAdam(AnswerAdamConfig(lr=[0.1], **options), parameters)
    optimizer.set_lr(0.1)
    return optimizer


def test_answer_rows_take_adagrad_steps_and_keep_their_norms():
    table = build_parameter([[2.0, 0], [0, 1]], holds_answers=True)
    optimizer = build_optimizer([table], answer_lr=1.25, answer_damping=16)
    table.grad = torch.tensor([[0.0, -3], [0, 0]])
    optimizer.step()  # the step is 1.25 * norm 2 * 3 / sqrt(16 + 9) = 1.5
    torch.testing.assert_close(table.data, torch.tensor([[1.6, 1.2], [0, 1]]))
    table.grad = torch.tensor([[12.0, 0], [0, 0]])
    optimizer.step()
    moved = torch.tensor([1.6 - 1.25 * 2 * 12 / (16 + 9 + 144) ** 0.5, 1.2])
    torch.testing.assert_close(table.data[0], 2 * moved / moved.norm())


def test_network_parameters_follow_adamw_with_a_scaled_rate_for_random_starts():
    torch.manual_seed(0)
    actual = [build_parameter([1.0, -2], starts_random=flag) for flag in (False, True)]
    expected = [build_parameter([1.0, -2]) for _ in actual]
    groups = [{"params": [p], "lr": lr} for p, lr in zip(expected, (0.1, 0.3), strict=True)]
    optimizers = [
        build_optimizer(actual, head_lr_scale=3, weight_decay=0.2),
        torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.2),
    ]
    for gradients in torch.randn(4, 2, 2):
        for parameters, optimizer in zip((actual, expected), optimizers, strict=True):
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient.clone()
            optimizer.step()
    torch.testing.assert_close(actual, expected)


def test_muon_step_has_the_same_size_along_large_and_small_gradients():
    matrix = build_parameter([[0.0] * 4] * 4, is_hidden_matrix=True)
    matrix.grad = torch.diag(torch.tensor([10.0, 3, 1, 0.5]))
    build_optimizer([matrix], muon=True).step()
    step_size = 0.1 * 0.2 * 4**0.5
    torch.testing.assert_close(matrix.data, -step_size * torch.eye(4), atol=step_size / 3, rtol=0)


def test_muon_resumes_from_a_matrix_that_adam_trained():
    matrix = build_parameter([[0.0] * 2] * 2, is_hidden_matrix=True)
    adam, muon = build_optimizer([matrix]), build_optimizer([matrix], muon=True)
    matrix.grad = torch.eye(2)
    adam.step()
    muon.load_state_dict(adam.state_dict())
    before, matrix.grad = matrix.detach().clone(), torch.eye(2)
    muon.step()
    assert (matrix.diagonal() < before.diagonal()).all()
