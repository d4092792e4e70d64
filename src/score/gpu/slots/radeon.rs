//! The machine code that Mesa compiles for a Radeon. With `RADV_FORCE_FAMILY` set, its driver needs no card for that.

use std::collections::HashMap;

use ash::vk;
use regex::Regex;
use wgpu::naga::back::spv;
use wgpu::naga::{front, valid};

use super::probes::{FIRST_LOOP, MARKER_AT};
use crate::score::gpu::bindings::Slot;

/// A vector instruction.
pub struct Instruction {
    /// The probe that counts how often it runs.
    pub site: usize,
    /// Its issue slots, shared out among the copies of its probe.
    pub slots: f64,
    /// Whether it multiplies full words, which takes four slots.
    pub is_multiply: bool,
}

fn spirv(source: &str) -> Vec<u32> {
    let module = front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
    // As `Gpu::compile` has it.
    let options = spv::Options {
        lang_version: (1, 3),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    spv::write_vec(&module, &info, &options, None).unwrap()
}

/// The disassembly of a shader. Nothing is freed, since the process is short.
fn listing(source: &str) -> ash::prelude::VkResult<String> {
    let code = spirv(source);
    let extension = [ash::khr::pipeline_executable_properties::NAME.as_ptr()];
    let bindings = Slot::ALL.map(|slot| {
        let is_uniform = slot.binding_type() == wgpu::BufferBindingType::Uniform;
        let kind = if is_uniform { vk::DescriptorType::UNIFORM_BUFFER } else { vk::DescriptorType::STORAGE_BUFFER };
        let binding = vk::DescriptorSetLayoutBinding::default().binding(slot as u32).descriptor_type(kind);
        binding.descriptor_count(1).stage_flags(vk::ShaderStageFlags::COMPUTE)
    });
    // SAFETY: every pointer is to a local that outlives the call, and each buffer has the size that the driver asked for.
    unsafe {
        let entry = Box::leak(Box::new(ash::Entry::load().expect("a Vulkan loader")));
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let is_radeon = |&card: &_| instance.get_physical_device_properties(card).vendor_id == 0x1002;
        let card =
            instance.enumerate_physical_devices()?.into_iter().find(is_radeon).expect("RADV_FORCE_FAMILY is set");
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let mut feature =
            vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
        let settings = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extension);
        let device = instance.create_device(card, &settings.push_next(&mut feature), None)?;

        let sets = [device
            .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None)?];
        let layout =
            device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)?;
        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main");
        let flags = vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        let wanted = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout).flags(flags)];
        let pipelines =
            device.create_compute_pipelines(vk::PipelineCache::null(), &wanted, None).map_err(|failed| failed.1)?;

        let inspector = ash::khr::pipeline_executable_properties::Device::new(&instance, &device);
        let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipelines[0]);
        let mut forms = inspector.get_pipeline_executable_internal_representations(&executable)?;
        let assembly = forms.iter_mut().find(|form| form.name_as_c_str() == Ok(c"Assembly")).expect("Mesa gives it");
        let mut text = vec![0u8; assembly.data_size];
        assembly.p_data = text.as_mut_ptr().cast();
        let fill = inspector.fp().get_pipeline_executable_internal_representations_khr;
        fill(device.handle(), &executable, &mut (forms.len() as u32), forms.as_mut_ptr()).result()?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

/// The vector instructions of a shader that has markers. Each runs as often as the marker of the smallest loop or branch around
/// it that has one of its own, so a branch without one counts as always taken.
pub fn instructions(source: &str) -> Vec<Instruction> {
    let listing = listing(source).unwrap();
    assert!(!listing.contains("scratch_") && !listing.contains("s[0:3], s"), "registers were spilled");
    let lines: Vec<&str> = listing.lines().map(str::trim).collect();
    let labels: HashMap<&str, usize> =
        lines.iter().enumerate().filter_map(|(at, line)| Some((line.strip_suffix(':')?, at))).collect();
    let jump = Regex::new(r"^s_c?branch\w* (BB\d+)").unwrap();
    let marker = Regex::new(r"^buffer_store_dword v\d+, off, .* offset:(\d+)").unwrap();

    // A loop runs from a label to the last jump back to it. A branch is skipped by a conditional jump forward.
    let mut loops = HashMap::new();
    let mut regions = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        match jump.captures(line).map(|found| labels[&found[1]]) {
            Some(target) if target < at => drop(loops.insert(target, target..at)),
            Some(target) if line.starts_with("s_cbranch") => regions.push(at..target),
            _ => {}
        }
    }
    regions
        .retain(|branch| loops.values().all(|body| body.contains(&branch.start) == body.contains(&(branch.end - 1))));
    regions.extend(loops.values().cloned());
    regions.push(0..lines.len());
    regions.sort_by_key(|region| region.len());

    let mut sites = HashMap::new();
    let mut copies: HashMap<usize, f64> = HashMap::new();
    for (at, line) in lines.iter().enumerate() {
        let word = marker.captures(line).map(|found| found[1].parse::<usize>().unwrap() / 4);
        if let Some(site) = word.and_then(|word| word.checked_sub(MARKER_AT)) {
            let around = regions.iter().filter(|region| region.contains(&at));
            // A loop's test comes before its marker.
            let own = around.clone().find(|region| site >= FIRST_LOOP && loops.values().any(|body| body == *region));
            sites.entry(own.or(around.clone().next()).unwrap().clone()).or_insert(site);
            *copies.entry(site).or_default() += 1.0;
        }
    }
    assert!(loops.values().all(|body| sites.contains_key(body)), "a loop has no marker");

    let mut instructions = Vec::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.starts_with("v_")) {
        let site = *regions.iter().filter(|region| region.contains(&at)).find_map(|region| sites.get(region)).unwrap();
        let is_multiply = ["v_mul_lo_u32", "v_mul_hi", "v_mad_u64"].iter().any(|slow| line.starts_with(slow));
        instructions.push(Instruction {
            site,
            slots: if is_multiply { 4.0 } else { 1.0 } / copies[&site],
            is_multiply,
        });
    }
    instructions
}
