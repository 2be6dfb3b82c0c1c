//! OpenGL ES 2.0 with no extensions: arrays are RGBA8 textures, and kernels are fragment shaders.
#![allow(unsafe_code)]

mod context;

use crate::Api;
use crate::shared::blocking::{check_rounds, ended};
use crate::shared::{allocate_results, findings, own};
use context::Context;
use glow::{HasContext, PixelPackData, PixelUnpackData, RGBA, TEXTURE_2D, UNSIGNED_BYTE};
use kikori_emit::{
    FOLD_ROUNDS, Language, ROW_TEXELS, Shader, ShaderOptions, Uniform, VERTEX_SHADER,
};
use kikori_kernel::{Denormals, Kernel, Scalar, Slice, SliceMut, Type};
use kikori_runtime::{Call, Capabilities, Driver, Error, Handle, Launched, VirtualArrays};
use std::sync::Arc;

const API: Api = Api::Gles2;
const TEXEL_BYTES: usize = 4;

pub struct Gles2 {
    context: Context,
    capabilities: Capabilities,
    texture_units: usize,
}

struct Program {
    shader: Shader,
    passes: Vec<glow::Program>,
    context: Context,
}

struct Memory {
    texture: Texture,
    context: Context,
}

#[derive(Clone, Copy)]
struct Texture {
    name: glow::Texture,
    ty: Type,
    len: usize,
    width: i32,
    height: i32,
}

impl Drop for Program {
    fn drop(&mut self) {
        for pass in std::mem::take(&mut self.passes) {
            // SAFETY: the context is current in a task.
            self.context.delete(move |gl| unsafe { gl.delete_program(pass) });
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let name = self.texture.name;
        // SAFETY: the context is current in a task.
        self.context.delete(move |gl| unsafe { gl.delete_texture(name) });
    }
}

fn failed(message: String) -> Error {
    API.failed(message)
}

fn texture(array: &Handle) -> Texture {
    own::<Memory>(array).texture
}

impl Gles2 {
    pub fn open() -> Result<Self, String> {
        let context = Context::new()?;
        // SAFETY: the context is current in a task.
        let (description, texture_units) = context.run(|gl| unsafe { set_up(gl) })?;
        let capabilities = Capabilities {
            name: API.name(),
            description: description
                + if context.fences.is_some() { "" } else { ", without fences" },
            // Floats count the bytes of a square texture exactly.
            array_bytes: ROW_TEXELS * ROW_TEXELS * TEXEL_BYTES,
            launch_elements: ROW_TEXELS * ROW_TEXELS * TEXEL_BYTES,
            scan_elements: 1,
            virtual_arrays: VirtualArrays::Supplied,
            wait_lists: false,
        };
        Ok(Self { context, capabilities, texture_units })
    }
}

/// Checks the driver, and sets the state that never changes. The context must be current, as for
/// the other unsafe functions here.
unsafe fn set_up(gl: &glow::Context) -> Result<(String, usize), String> {
    // SAFETY: the caller's promise.
    unsafe {
        let renderer = gl.get_parameter_string(glow::RENDERER);
        if gl
            .get_shader_precision_format(glow::FRAGMENT_SHADER, glow::HIGH_FLOAT)
            .is_none_or(|format| format.precision < 23)
        {
            return Err(format!("{renderer} has no 32-bit floats in fragment shaders"));
        }
        if gl.get_parameter_i32(glow::MAX_TEXTURE_SIZE) < ROW_TEXELS as i32 {
            return Err(format!("{renderer} has no textures {ROW_TEXELS} texels wide"));
        }
        let corners = [-1_f32, -1.0, 1.0, -1.0, -1.0, 1.0, 1.0, 1.0];
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(gl.create_buffer()?));
        gl.buffer_data_u8_slice(
            glow::ARRAY_BUFFER,
            Slice::new(&corners).bytes(),
            glow::STATIC_DRAW,
        );
        gl.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 0, 0);
        gl.enable_vertex_attrib_array(0);
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
        gl.disable(glow::DITHER);
        let software = if renderer.contains("llvmpipe") { " (software)" } else { "" };
        let description =
            format!("{renderer}, {}{software}", gl.get_parameter_string(glow::VERSION));
        Ok((description, gl.get_parameter_i32(glow::MAX_TEXTURE_IMAGE_UNITS) as usize))
    }
}

unsafe fn link(gl: &glow::Context, fragment: &str) -> Result<glow::Program, String> {
    // SAFETY: the caller's promise.
    unsafe {
        let (program, mut log) = (gl.create_program()?, String::new());
        for (stage, source) in
            [(glow::VERTEX_SHADER, VERTEX_SHADER), (glow::FRAGMENT_SHADER, fragment)]
        {
            let shader = gl.create_shader(stage)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            log += &gl.get_shader_info_log(shader);
            gl.attach_shader(program, shader);
            gl.delete_shader(shader);
        }
        gl.bind_attrib_location(program, 0, "corner");
        gl.link_program(program);
        if gl.get_program_link_status(program) {
            return Ok(program);
        }
        log += &gl.get_program_info_log(program);
        gl.delete_program(program);
        Err(log)
    }
}

/// Makes a texture what is drawn to and read from, for the length of some work.
unsafe fn attached<T>(gl: &glow::Context, texture: Texture, work: impl FnOnce() -> T) -> T {
    // SAFETY: the caller's promise.
    let attach = |name| unsafe {
        gl.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, TEXTURE_2D, name, 0)
    };
    attach(Some(texture.name));
    let result = work();
    attach(None);
    result
}

unsafe fn draw(
    gl: &glow::Context,
    pass: glow::Program,
    scalars: &[(Uniform, Scalar)],
    inputs: &[Texture],
    target: Texture,
) {
    // SAFETY: the caller's promise.
    unsafe {
        gl.use_program(Some(pass));
        let at = |name: &str| gl.get_uniform_location(pass, name);
        let size = |name: &str, texture: Texture| {
            gl.uniform_2_f32(at(name).as_ref(), texture.width as f32, texture.height as f32)
        };
        for &(uniform, scalar) in scalars {
            let location = at(&uniform.name());
            if matches!(uniform, Uniform::Parameter(_))
                && scalar.ty().is_integer()
                && scalar.ty().bytes() >= 4
            {
                let parts = [0, 16, 32, 48].map(|bit| f32::from((scalar.to_i128() >> bit) as u16));
                gl.uniform_4_f32_slice(location.as_ref(), &parts);
            } else {
                gl.uniform_1_f32(location.as_ref(), scalar.convert(Type::F32).to_f64() as f32);
            }
        }
        for (unit, &input) in (0..).zip(inputs) {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(TEXTURE_2D, Some(input.name));
            gl.uniform_1_i32(at(&format!("in{unit}")).as_ref(), unit as i32);
            size(&format!("in{unit}_size"), input);
        }
        gl.uniform_2_f32(at("specials").as_ref(), f32::INFINITY, f32::NAN);
        size("target", target);
        gl.viewport(0, 0, target.width, target.height);
        let bytes = target.ty.bytes().min(TEXEL_BYTES);
        attached(gl, target, || {
            for lane in 0..TEXEL_BYTES / bytes {
                let [r, g, b, a] = [0, 1, 2, 3].map(|channel| channel / bytes == lane);
                gl.color_mask(r, g, b, a);
                gl.uniform_1_f32(at("lane").as_ref(), lane as f32);
                gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
            }
        });
    }
}

impl Driver for Gles2 {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn compile(&self, kernel: &Kernel, denormals: Denormals) -> Result<Handle, Error> {
        if kernel.inputs.len() > self.texture_units {
            return Err(API.refuses(format!(
                "a kernel of {} inputs; its limit is {}",
                kernel.inputs.len(),
                self.texture_units
            )));
        }
        let shader = API.shader(kernel, ShaderOptions::new(Language::GlslEs, denormals))?;
        let mut program = Program { shader, passes: Vec::new(), context: self.context.clone() };
        for source in program.shader.sources() {
            // SAFETY: the context is current in a task.
            program
                .passes
                .push(self.context.run(move |gl| unsafe { link(gl, &source) }).map_err(failed)?);
        }
        Ok(Arc::new(program))
    }

    fn allocate(&self, ty: Type, len: usize) -> Result<Handle, Error> {
        let texels = (len * ty.bytes()).div_ceil(TEXEL_BYTES).max(1);
        let (width, height) = (texels.min(ROW_TEXELS) as i32, texels.div_ceil(ROW_TEXELS) as i32);
        // SAFETY: the context is current in a task.
        let texture = self.context.run(move |gl| unsafe {
            let name = gl.create_texture()?;
            gl.bind_texture(TEXTURE_2D, Some(name));
            for (parameter, value) in [
                (glow::TEXTURE_MIN_FILTER, glow::NEAREST),
                (glow::TEXTURE_MAG_FILTER, glow::NEAREST),
                (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
                (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
            ] {
                gl.tex_parameter_i32(TEXTURE_2D, parameter, value as i32);
            }
            gl.tex_image_2d(
                TEXTURE_2D,
                0,
                RGBA as i32,
                width,
                height,
                0,
                RGBA,
                UNSIGNED_BYTE,
                PixelUnpackData::Slice(None),
            );
            Ok(Texture { name, ty, len, width, height })
        });
        Ok(Arc::new(Memory { texture: texture.map_err(failed)?, context: self.context.clone() }))
    }

    fn upload(&self, array: &Handle, elements: Slice) -> Result<(), Error> {
        let Texture { name, width, height, .. } = texture(array);
        let mut bytes = vec![0; (width * height) as usize * TEXEL_BYTES];
        bytes[..elements.bytes().len()].copy_from_slice(elements.bytes());
        // SAFETY: the context is current in a task, and there are bytes for the whole texture.
        let upload = move |gl: &glow::Context| unsafe {
            gl.bind_texture(TEXTURE_2D, Some(name));
            gl.tex_sub_image_2d(
                TEXTURE_2D,
                0,
                0,
                0,
                width,
                height,
                RGBA,
                UNSIGNED_BYTE,
                PixelUnpackData::Slice(Some(&bytes)),
            );
            Ok(())
        };
        self.context.run(upload).map_err(failed)
    }

    fn download(&self, array: &Handle, first: usize, mut elements: SliceMut) -> Result<(), Error> {
        let (source, ty) = (texture(array), elements.ty());
        let (row_bytes, start) = (source.width as usize * TEXEL_BYTES, first * ty.bytes());
        let wanted = start % row_bytes..start % row_bytes + elements.len() * ty.bytes();
        let (row, rows) = (start / row_bytes, wanted.end.div_ceil(row_bytes));
        let mut bytes = vec![0; rows * row_bytes];
        // SAFETY: the context is current in a task, and there is room for the rows.
        let download = move |gl: &glow::Context| unsafe {
            let room = PixelPackData::Slice(Some(&mut bytes));
            attached(gl, source, || {
                gl.read_pixels(0, row as i32, source.width, rows as i32, RGBA, UNSIGNED_BYTE, room)
            });
            Ok(bytes)
        };
        let bytes = self.context.run(download).map_err(failed)?;
        elements.copy_from(Slice::from_bytes(ty, &bytes[wanted]).expect("whole elements"));
        Ok(())
    }

    fn launch(&self, program: &Handle, call: &Call) -> Result<Launched, Error> {
        let Program { shader, passes, .. } = own(program);
        if shader.rounds(call.length, call.parameters).0 > FOLD_ROUNDS as u64 {
            return Err(API.refuses(format!("an inner loop of more than {FOLD_ROUNDS} rounds")));
        }
        check_rounds(API, self, shader, call)?;
        let results = allocate_results(self, shader, call.length)?;
        let inputs: Vec<_> = call.inputs.iter().map(texture).collect();
        let values =
            shader.uniform_values(call.length, call.parameters, |input| inputs[input.index()].len);
        let scalars: Vec<_> = shader.uniforms.iter().copied().zip(values).collect();
        let targets = shader
            .kernel
            .stores
            .iter()
            .map(|store| &call.outputs[store.output.index()])
            .chain(&results);
        let passes: Vec<_> = passes.iter().copied().zip(targets.map(texture)).collect();
        let draw_all = move |gl: &glow::Context| {
            // SAFETY: the context is current in a task.
            passes
                .into_iter()
                .for_each(|(pass, target)| unsafe { draw(gl, pass, &scalars, &inputs, target) });
            Ok(())
        };
        self.context.run(draw_all).and_then(|()| self.context.finish()).map_err(failed)?;
        findings(self, shader, call.length, &results).map(ended)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use kikori_kernel::{Builder, Plan};
    use kikori_runtime::{Device, Executable, Options};

    /// Mesa's fences cannot be turned off from outside.
    #[test]
    #[ignore = "needs an OpenGL ES 2.0 driver"]
    fn works_without_fences() {
        let mut driver = Gles2::open().unwrap();
        driver.context.fences = None;
        let mut builder = Builder::new("square");
        let x = builder.input(Type::I16);
        let square = builder.mul(x, x);
        builder.output(square);
        let options = Options { device: Device::new(driver), ..Options::default() };
        let square =
            Executable::new(Plan::elementwise(builder.finish(), Vec::new()).into(), &options);
        let results = square.unwrap().call(&[[3_i16, -4, 256][..].into()]).unwrap();
        assert_eq!(results[0].elements(), Some(&[9_i16, 16, 0][..]));
    }
}
