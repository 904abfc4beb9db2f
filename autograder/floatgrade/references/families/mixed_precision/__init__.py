"""The family of master_step and update_loss_scale."""
