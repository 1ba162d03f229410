//! What every poollab executor shares.
