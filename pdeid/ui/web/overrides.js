// The browser's side of overrides.py. Both concern the model through which Panel talks to a notebook's kernel.
const commOf = (model) => model.document.roots().find((root) => root.type.endsWith("CommManager"));

// Panel sends each change from Python back again, where it can overwrite a newer one.
function ignoreEchoes(comm) {
  const forward = Object.getPrototypeOf(comm)._document_changed;
  comm._document_changed = (event) => event.sync !== false && forward.call(comm, event);
}

// A reloaded JupyterLab draws its outputs before it has found the kernel, and Panel looks for just two seconds.
function reopen(comm) {
  if (comm._client_comm?.connected !== false) return;
  const { comms, comm_manager: manager } = window.PyViz;
  delete comms[comm.client_comm_id];
  manager.register_target(comm.plot_id, comm.comm_id, (message) => comm.msg_handler(message));
  comm._client_comm = manager.get_client_comm(comm.plot_id, comm.client_comm_id, (message) => comm.on_ack(message));
}
