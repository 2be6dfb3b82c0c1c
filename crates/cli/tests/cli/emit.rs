//! `kikori emit` and `kikori devices`.

use crate::kikori;
use std::process::Output;

fn emit(target: &str, function: &str, more: &[&str]) -> Output {
    let audio = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/Audio.hs");
    kikori().args(["emit", "--target", target, audio, function]).args(more).output().unwrap()
}

#[test]
fn each_target_writes_its_own_language() {
    let always = [
        ("c", "kikori_overdrive("),
        ("opencl", "__kernel"),
        ("wgsl", "@compute"),
        ("glsl-es", "gl_FragColor"),
    ];
    let translated =
        [("hlsl", "[numthreads("), ("msl", "metal::"), ("spirv", "OpEntryPoint GLCompute")];
    for (target, sign) in
        always.into_iter().chain(translated.into_iter().filter(|_| cfg!(feature = "naga")))
    {
        let source = String::from_utf8(emit(target, "overdrive", &[]).stdout).unwrap();
        assert!(source.contains(sign) && source.starts_with(['/', ';']), "{target}: {source}");
    }
}

#[test]
fn a_refusal_names_its_cause_and_spares_the_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let to_file = ["-o", file.path().to_str().unwrap()];
    assert!(emit("glsl-es", "gain", &to_file).status.success());
    let refused = emit("glsl-es", "lowPass", &to_file);
    assert_eq!(refused.status.code(), Some(1));
    assert_eq!(
        String::from_utf8_lossy(&refused.stderr),
        "error: cannot emit `lowPass`: GLSL ES cannot do a scan\n"
    );
    assert!(std::fs::read_to_string(file.path()).unwrap().contains("gain"));
}

#[test]
#[cfg(feature = "naga")]
fn spirv_in_a_file_is_binary() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(emit("spirv", "gain", &["-o", file.path().to_str().unwrap()]).status.success());
    assert!(std::fs::read(file.path()).unwrap().starts_with(&0x0723_0203_u32.to_le_bytes()));
}

#[test]
fn devices_without_drivers_are_listed_with_a_reason() {
    let nothing = tempfile::tempdir().unwrap();
    let lists_of_drivers = ["OCL_ICD_VENDORS", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_DIRS"];
    let listed = kikori()
        .arg("devices")
        .envs(lists_of_drivers.map(|name| (name, nothing.path())))
        .output()
        .unwrap();
    let listing = String::from_utf8(listed.stdout).unwrap();
    let names: Vec<_> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["cpu", "portable", "opencl", "wgpu", "gles2"]);
    assert!(listed.status.success());
    if cfg!(target_os = "linux") {
        assert_eq!(listing.matches("not available: ").count(), 3, "{listing}");
    }
}

#[test]
fn listing_devices_needs_no_desktop_session() {
    let mut command = kikori();
    let listed = command.arg("devices").env_remove("XDG_RUNTIME_DIR").output().unwrap();
    assert!(!String::from_utf8_lossy(&listed.stderr).contains("XDG_RUNTIME_DIR"));
}
