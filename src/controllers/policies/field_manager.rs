//! Who the API server records as the writer of our fields.

use kube::api::PatchParams;

const FIELD_MANAGER: &str = "fieldgate";

pub fn patch_params() -> PatchParams {
    PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() }
}
