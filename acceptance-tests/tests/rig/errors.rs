//! Azure's errors that many tests inject.

use acceptance_tests::simulator::arm_error;
use azfix::value::Json;

/// A 403 that no retry and no other route gets past.
pub fn denial() -> Json {
    arm_error("RequestDisallowedByPolicy", "A policy forbids it.")
}

/// A 409 that is retried until the timeout.
pub fn busy() -> Json {
    arm_error("AnotherOperationInProgress", "Wait for it.")
}

/// How an operation ends that is not worth another try.
pub fn breakdown() -> Json {
    arm_error("OperationFailed", "It failed.")
}

/// A 403 for a role that is missing.
pub fn forbidden() -> Json {
    arm_error("AuthorizationFailed", "The client does not have authorization to perform this action.")
}
