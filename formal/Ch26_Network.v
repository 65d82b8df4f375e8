(** Chapter 26: a Transformer that is the interpolant at every input. It copies,
    gathers, takes minima, and picks. *)
From Lemmaformer Require Export Ch26_Error Ch26_Minima.

(** * The channels

    A token begins with its d entries, and then the d output channels. These
    numbers say where each later group starts. Python: [facets.Channels]. *)

Section Channels.
Local Open Scope nat_scope.
Variables d L M : nat.
Definition away_at := 2 * d.
Definition slots_at := away_at + L.
Definition gathered_at := slots_at + d * L.
Definition values_at := gathered_at + d * L.
Definition storage_at := values_at + d * L.
Definition all_entries := halving (d * L) (d * L).
Definition channel_count := storage_at + storage M all_entries.
End Channels.

(** * The weights *)

Section Construction.
Context {T : Type} (N : Numbers T).
Variables d L M : nat.
(** Output (i, j) has the number e = iL + j. It has the value [table e v] at
    node v, and the book's b and r are [bottom e] and [spread e]. *)
Variables (table : nat -> list nat -> T) (bottom spread : nat -> T).

Definition into_channels (c i : nat) : T := axis N c i.
Definition out_of_channels (i c : nat) : T := axis N (d + i) c.

Definition starting_encoding (j c : nat) : T :=
  if (c <? d)%nat then #0%number
  else if (c <? away_at d)%nat then bottom ((c - d) * L + j)
  else if (c <? slots_at d L)%nat
       then if (c =? away_at d + j)%nat then #0%number else #1%number
  else #0%number.

(** The neuron σ(y − 2a_j), where y is in the channel [from]. *)
Definition only_in_token (j from : nat) (write : nat -> T) : FeedForward T :=
  let a := (away_at d + j)%nat in
  one_neuron N #0%number
    (fun c => axis N from c + #(-2) * axis N a c)%number write.

Definition copy_neurons : list (FeedForward T) :=
  map (fun e => only_in_token (e mod L) (e / L) (axis N (slots_at d L + e)))
    (seq 0 (d * L)).

(** Python: [facets.gathering_head]. *)
Definition gathering_head : Head T := {|
  size := d * L;
  WK _ _ := #0%number;
  WQ _ _ := #0%number;
  WV e := axis N (slots_at d L + e);
  WO c e := mul (axis N (gathered_at d L + e) c) (%L)%number |}.

(** The table t, which lies in the unit interval. *)
Definition scaled_table (e : nat) (v : list nat) : T :=
  ((table e v - bottom e) / spread e)%number.

(** The plateau of node number p goes to each y_e, with the weight Δt_e. *)
Definition to_values (p c : nat) : T :=
  if ((values_at d L <=? c) && (c <? storage_at d L))%nat%bool
  then mixed_difference N (scaled_table (c - values_at d L))
         (choice M (d * L) p)
  else #0%number.

Definition minima_layer (h : nat) : FeedForward T :=
  side_by_side N (set_neurons N M (gathered_at d L) (all_entries d L) 0
                    (storage_at d L) to_values h).

Definition pick_neurons : list (FeedForward T) :=
  map (fun e => only_in_token (e mod L) (values_at d L + e)
                  (fun c => mul (axis N (d + e / L) c) (spread e)))
    (seq 0 (d * L)).

(** Python: [interpolate]. *)
Definition interpolating_network : Transformer T := {|
  encoding := starting_encoding;
  blocks :=
    lone N (side_by_side N copy_neurons) ::
    {| heads := [gathering_head]; mlp := minima_layer 0 |} ::
    map (lone N) (map minima_layer (seq 1 (level (all_entries d L))) ++
                  [side_by_side N pick_neurons]) |}.
End Construction.

(** Compare channel numbers. *)
Ltac channels :=
  unfold channel_count, storage_at, values_at, gathered_at, slots_at, away_at
    in *; lia.

Lemma written_outside A n y c : (c < A \/ A + n <= c)%nat ->
  Sum n (fun e => axis REALS (A + e) c * y e) = 0.
Proof.
  intros Hc.
  apply nothing_written.
  intros e He.
  apply axis_other.
  lia.
Qed.

(** * Following one input through the network *)

Section Following.
Variables (d L M : nat) (table : nat -> list nat -> R).
Variables (bottom spread : nat -> R) (X : sequence).
Hypotheses (Hd : (1 <= d)%nat) (HL : (1 <= L)%nat) (HX : cube d L X).
Hypothesis scaling : forall e v, (e < d * L)%nat ->
  In v (all_nodes M (d * L)) -> bottom e <= table e v <= bottom e + spread e.

Local Notation C := (channel_count d L M).
Local Notation x := (row_by_row L X).
Local Notation t := (scaled_table REALS table bottom spread).
Local Notation layer := (minima_layer REALS d L M table bottom spread).

(** ** Scaling *)

(** 𝓘t_e(x). *)
Definition scaled_value (e : nat) : R :=
  sum (fun v => mixed_difference REALS (t e) v * plateau M x 0 v)
    (all_nodes M (d * L)).

Lemma scaled_at_nodes e s : (e < d * L)%nat -> 0 < s < 1 ->
  let V := shifted_node d L M X s in
  0 <= t e V <= 1 /\ table e V = bottom e + spread e * t e V.
Proof.
  intros He Hs V.
  pose proof (in_all_nodes M V (shifted_node_in_grid d L M X s HX Hs)) as HV.
  unfold V at 2 in HV.
  rewrite shifted_node_length in HV.
  apply (scaling e V He) in HV.
  unfold scaled_table.
  reals.
  destruct (Req_dec (spread e) 0) as [flat | sloped].
  - rewrite flat, Rinv_0.
    lra.
  - assert (positive : 0 < spread e) by lra.
    split; [|now field].
    split; apply (Rmult_le_reg_r _ _ _ positive); field_simplify; lra.
Qed.

(** The interpolant is a mean, so it lies in the unit interval too. *)
Lemma scaled_value_range e : (e < d * L)%nat -> 0 <= scaled_value e <= 1.
Proof.
  intros He.
  pose proof (mean_of_table d L M (t e) X HX) as mean.
  split.
  - apply (mean_monotone _ _ _ _ (mean_of_constant 0) mean).
    intros s Hs.
    now apply scaled_at_nodes.
  - apply (mean_monotone _ _ _ _ mean (mean_of_constant 1)).
    intros s Hs.
    now apply scaled_at_nodes.
Qed.

Lemma unscaled_value e : (e < d * L)%nat ->
  mean_is (fun s => table e (shifted_node d L M X s))
    (bottom e + spread e * scaled_value e).
Proof.
  intros He.
  eapply mean_same; [| |reflexivity].
  - apply mean_affine, (mean_of_table d L M (t e) X HX).
  - intros s Hs.
    now apply scaled_at_nodes.
Qed.

(** ** The start *)

Definition at_start : sequence := fun j c =>
  each_token_times d (into_channels REALS) X j c +
  starting_encoding REALS d L bottom j c.

Lemma start_input j i : (i < d)%nat -> at_start j i = X j i.
Proof.
  intros Hi.
  unfold at_start, starting_encoding.
  rewrite (proj2 (Nat.ltb_lt _ _) Hi), Rplus_0_r.
  now apply dot_axis.
Qed.

Lemma start_elsewhere j c :
  (d <= c)%nat -> at_start j c = starting_encoding REALS d L bottom j c.
Proof.
  intros Hc.
  unfold at_start, each_token_times, dot.
  rewrite nothing_written; [ring|].
  intros i Hi.
  apply axis_other.
  lia.
Qed.

Ltac read_encoding :=
  rewrite start_elsewhere by channels; unfold starting_encoding;
  repeat match goal with |- context [(?a <? ?b)%nat] =>
    destruct (Nat.ltb_spec a b); try channels end.

Lemma start_output j i : (i < d)%nat ->
  at_start j (d + i)%nat = bottom (i * L + j).
Proof.
  intros Hi.
  read_encoding.
  do 3 f_equal.
  lia.
Qed.

Lemma start_away j k : (k < L)%nat ->
  at_start j (away_at d + k)%nat = if (k =? j)%nat then 0 else 1.
Proof.
  intros Hk.
  read_encoding.
  destruct (Nat.eqb_spec k j), (Nat.eqb_spec (away_at d + k) (away_at d + j));
    reflexivity || lia.
Qed.

Lemma start_zero j c : (slots_at d L <= c)%nat -> at_start j c = 0.
Proof.
  intros Hc.
  now read_encoding.
Qed.

(** The neuron σ(y − 2a_k) is y in token k, and 0 in the others. *)
Lemma only_in_token_adds j k from write z c :
  (k < L)%nat -> (from < C)%nat -> 0 <= z from <= 1 ->
  z (away_at d + k)%nat = at_start j (away_at d + k)%nat ->
  correction C (only_in_token REALS d k from write) z c =
  write c * if (k =? j)%nat then z from else 0.
Proof.
  intros Hk Hfrom range away.
  unfold only_in_token.
  rewrite one_neuron_adds.
  reals.
  rewrite dot_of_two_axes, away, start_away by channels.
  f_equal.
  clear - range.
  destruct (k =? j)%nat; relus.
Qed.

(** ** Copy *)

Definition after_copy : sequence := fun j =>
  feed_forward C (side_by_side REALS (copy_neurons REALS d L)) (at_start j).

Lemma copy_adds j c : (j < L)%nat ->
  after_copy j c = at_start j c + Sum (d * L) (fun e =>
    axis REALS (slots_at d L + e) c * if (e mod L =? j)%nat then x e else 0).
Proof.
  intros Hj.
  unfold after_copy, copy_neurons.
  rewrite side_by_side_acts, sum_map.
  f_equal.
  apply sum_ext.
  intros e [Hk Hi]%in_range%entry_number_in_range.
  rewrite (only_in_token_adds j); rewrite ?(start_input j (e / L)); auto.
  - now destruct (Nat.eqb_spec (e mod L) j) as [<-|].
  - channels.
Qed.

(** ** Gather *)

Definition after_gather : sequence :=
  attend C L [gathering_head REALS d L] after_copy.

Lemma equal_scores score k : (forall k, score k = 0) ->
  softmax L score k = / INR L.
Proof.
  intros zero.
  unfold softmax.
  rewrite (Sum_ext _ _ (fun _ => 1)) by (intros; now rewrite zero, exp_0).
  now rewrite zero, exp_0, Sum_const, Rmult_1_r, <- Rmult_1_l.
Qed.

Lemma gather_adds j c :
  after_gather j c = after_copy j c +
    Sum (d * L) (fun e => axis REALS (gathered_at d L + e) c * x e).
Proof.
  unfold after_gather, attend.
  cbn [sum gathering_head size WK WQ WV WO].
  reals.
  rewrite Rplus_0_r.
  f_equal.
  apply Sum_ext.
  intros e He.
  destruct (entry_number_in_range d L e He) as [Hk _].
  (* The scores are equal, and the slot is zero in all tokens but one. *)
  rewrite (Sum_ext L _
    (fun k => (if (e mod L =? k)%nat then x e else 0) * / INR L)).
  - rewrite (Sum_single _ _ _ Hk), Nat.eqb_refl.
    + field.
      apply not_0_INR.
      lia.
    + intros k _ other%not_eq_sym%Nat.eqb_neq.
      rewrite other.
      ring.
  - intros k Hk'.
    f_equal.
    + rewrite dot_axis, copy_adds, start_zero, written_inside by channels.
      ring.
    + apply equal_scores.
      intros l.
      apply nothing_written.
      intros a _.
      now apply nothing_written.
Qed.

Lemma gather_leaves j c : (j < L)%nat ->
  (c < slots_at d L \/ values_at d L <= c)%nat ->
  after_gather j c = at_start j c.
Proof.
  intros Hj Hc.
  rewrite gather_adds, copy_adds, !written_outside by channels.
  ring.
Qed.

Lemma gather_shows_all j e : (j < L)%nat -> (e < d * L)%nat ->
  after_gather j (gathered_at d L + e)%nat = x e.
Proof.
  intros Hj He.
  rewrite gather_adds, written_inside, copy_adds by assumption.
  rewrite written_outside, start_zero by channels.
  ring.
Qed.

(** ** Minima *)

Definition after_minima (j h : nat) : token :=
  stack C (map layer (seq 0 h)) (after_gather j).

Lemma all_entries_size : set_size (all_entries d L) = (d * L)%nat.
Proof.
  apply halving_size.
  lia.
Qed.

Lemma minima_step j h c :
  after_minima j (S h) c = after_minima j h c +
  added_by C (set_neurons REALS M (gathered_at d L) (all_entries d L) 0
      (storage_at d L) (to_values REALS d L M table bottom spread) h)
    (after_minima j h) c.
Proof.
  unfold after_minima.
  rewrite seq_S, map_app, stack_app.
  apply side_by_side_acts.
Qed.

Lemma to_values_only p c : (c < values_at d L \/ storage_at d L <= c)%nat ->
  to_values REALS d L M table bottom spread p c = 0.
Proof.
  intros Hc.
  unfold to_values.
  destruct (Nat.leb_spec (values_at d L) c), (Nat.ltb_spec c (storage_at d L));
    reflexivity || lia.
Qed.

Lemma minima_leave j h c :
  (c < values_at d L)%nat -> after_minima j h c = after_gather j c.
Proof.
  intros Hc.
  pose proof all_entries_size.
  induction h as [|h IH]; [reflexivity|].
  rewrite minima_step, IH, set_is_silent; try channels; [ring|].
  right.
  intros p _.
  apply to_values_only.
  now left.
Qed.

Lemma minima_give_values j e : (j < L)%nat -> (e < d * L)%nat ->
  after_minima j (S (level (all_entries d L))) (values_at d L + e)%nat =
  scaled_value e.
Proof.
  intros Hj He.
  pose proof all_entries_size as size.
  assert (fresh : forall c, (values_at d L <= c)%nat ->
    written_by C (after_minima j)
      (set_neurons REALS M (gathered_at d L) (all_entries d L) 0
         (storage_at d L) (to_values REALS d L M table bottom spread)) c).
  { intros c Hc.
    split; [|intros h; apply minima_step].
    change (after_gather j c = 0).
    now rewrite gather_leaves, start_zero by channels. }
  rewrite (set_writes_plateaus C M (gathered_at d L) x (after_minima j)
    (all_entries d L) 0 (storage_at d L)
    (to_values REALS d L M table bottom spread)); try channels.
  - unfold scaled_value, choices.
    rewrite sum_over_choices, size.
    apply Sum_ext.
    intros p _.
    unfold to_values.
    rewrite (proj2 (Nat.leb_le _ _)), (proj2 (Nat.ltb_lt _ _)) by channels.
    now rewrite Nat.add_comm, Nat.add_sub.
  - intros k Hk.
    apply gather_shows_all; lia.
  - intros c Hc.
    split; [apply fresh | intros; apply to_values_only]; channels.
  - apply fresh.
    lia.
Qed.

(** ** Pick *)

Lemma forward_in_stages j :
  forward C L (interpolating_network REALS d L M table bottom spread)
    (each_token_times d (into_channels REALS) X) j =
  feed_forward C (side_by_side REALS (pick_neurons REALS d L spread))
    (after_minima j (S (level (all_entries d L)))).
Proof.
  unfold forward.
  cbn [interpolating_network blocks encoding fold_left].
  rewrite lone_blocks, stack_app.
  unfold block.
  cbn [lone heads mlp].
  now rewrite attend_idle.
Qed.

Lemma network_interpolates j i : (j < L)%nat -> (i < d)%nat ->
  mean_is (fun s => table (i * L + j) (shifted_node d L M X s))
    (each_token_times C (out_of_channels REALS d)
       (forward C L (interpolating_network REALS d L M table bottom spread)
          (each_token_times d (into_channels REALS) X)) j i).
Proof.
  intros Hj Hi.
  assert (He : (i * L + j < d * L)%nat) by (clear - Hj Hi; nia).
  eapply mean_same; [apply (unscaled_value _ He) | reflexivity |].
  unfold each_token_times at 1.
  rewrite forward_in_stages.
  etransitivity; [apply (dot_axis _ (d + i)); channels|].
  rewrite side_by_side_acts, minima_leave, gather_leaves, start_output
    by channels.
  f_equal.
  unfold pick_neurons.
  rewrite sum_map.
  rewrite (sum_ext _ (fun e => axis REALS (d + e / L) (d + i) * spread e *
                       if (e mod L =? j)%nat then scaled_value e else 0)).
  - (* Of the neurons that write to output i, one is active in token j. *)
    etransitivity; [apply (Sum_single _ _ _ He)|].
    + intros e _ other.
      pose proof (Nat.div_mod e L ltac:(lia)) as parts.
      destruct (Nat.eqb_spec (e mod L) j); [|ring].
      rewrite axis_other; [ring|].
      intros same%Nat.add_cancel_l.
      rewrite <- same in parts.
      lia.
    + cbv beta.
      destruct (quotient_and_rest i L j Hj) as [-> ->].
      rewrite axis_same, Nat.eqb_refl.
      ring.
  - intros e He'%in_range.
    destruct (entry_number_in_range d L e He') as [Hk _].
    rewrite (only_in_token_adds j); rewrite ?minima_give_values by assumption.
    + reflexivity.
    + exact Hk.
    + channels.
    + now apply scaled_value_range.
    + now rewrite minima_leave, gather_leaves by channels.
Qed.
End Following.

(** * The size *)

Section Size.
Variables (d L M : nat) (table : nat -> list nat -> R).
Variables bottom spread : nat -> R.
Local Open Scope nat_scope.
Hypotheses (Hd : 1 <= d) (HL : 1 <= L) (HM : 1 <= M).
Local Notation g := (interpolating_network REALS d L M table bottom spread).

Lemma interpolating_depth : length (blocks g) = 3 + Nat.log2_up (d * L).
Proof.
  cbn [interpolating_network blocks length].
  rewrite map_length, app_length, map_length, seq_length.
  unfold all_entries.
  rewrite halving_level by lia.
  simpl.
  lia.
Qed.

Lemma interpolating_width B :
  In B (blocks g) -> width (mlp B) <= 2 * (M + 1) ^ (d * L).
Proof.
  rewrite Nat.add_1_r.
  assert (ends : forall neuron : nat -> FeedForward R,
    (forall e, width (neuron e) = 1) ->
    width (side_by_side REALS (map neuron (seq 0 (d * L))))
    <= 2 * S M ^ (d * L)).
  { intros neuron single.
    rewrite (side_by_side_width 1).
    - rewrite map_length, seq_length.
      pose proof (Nat.pow_gt_lin_r (S M) (d * L)).
      lia.
    - now intros F (e & <- & _)%in_map_iff. }
  assert (middle : forall h,
    width (minima_layer REALS d L M table bottom spread h)
    <= 2 * S M ^ (d * L)).
  { intros h.
    unfold minima_layer.
    rewrite (side_by_side_width 1) by apply Forall_forall, set_neurons_single.
    rewrite Nat.mul_1_r, <- (halving_size (d * L) (d * L)) by lia.
    now apply set_neurons_few. }
  intros [<- | [<- | (F & <- & HF%in_app_iff)%in_map_iff]].
  - now apply ends.
  - apply middle.
  - destruct HF as [(h & <- & _)%in_map_iff | [<- | []]].
    + apply middle.
    + now apply ends.
Qed.

Lemma interpolating_channels :
  channel_count d L M <= 5 * (d * L) * (M + 1) ^ ((d * L + 1) / 2).
Proof.
  rewrite (Nat.add_1_r M).
  assert (few : d <= d * L /\ L <= d * L) by nia.
  destruct (two_halves (d * L)) as (m & b & -> & _ & halves).
  pose proof (halving_storage M m (d * L) (d * L) ltac:(lia) ltac:(lia)).
  assert (two : 2 <= S M ^ m) by (pose proof (Nat.pow_gt_lin_r (S M) m); lia).
  apply (Nat.mul_le_mono_l _ _ (d * L)) in two.
  unfold channel_count, all_entries.
  channels.
Qed.
End Size.

Lemma lone_layers_are_idle Fs : Forall idle (map (lone REALS) Fs).
Proof.
  apply Forall_map, Forall_forall.
  intros F _ H i a [<- | []].
  simpl.
  ring.
Qed.

(** * The theorem *)

Lemma table_has_a_range {A} (F : A -> R) l : exists b r,
  forall v, In v l -> b <= F v <= b + r.
Proof.
  set (B := sum (fun v => Rabs (F v)) l).
  exists (- B), (2 * B).
  intros v Hv%(sum_term (fun v => Rabs (F v))); [|intros; apply Rabs_pos].
  fold B in Hv.
  abs.
Qed.

Lemma fine_enough_grid alpha c root M eps :
  0 < alpha -> 0 < c -> 0 < root -> 0 < M -> 0 < eps ->
  root / 2 * Rpower (c / eps) (1 / alpha) <= M ->
  c * Rpower (root / (2 * M)) alpha <= eps.
Proof.
  intros Halpha Hc Hroot HM Heps fine.
  set (u := Rpower (c / eps) (1 / alpha)) in *.
  assert (Hu : 0 < u) by apply Rpower_pos.
  assert (Hb : 0 < root / (2 * M)) by (apply Rdiv_lt_0_compat; lra).
  replace c with (eps * Rpower u alpha).
  2: { unfold u.
       rewrite Rpower_mult.
       replace (1 / alpha * alpha) with 1 by (field; lra).
       rewrite Rpower_1 by now apply Rdiv_lt_0_compat.
       field.
       lra. }
  rewrite Rmult_assoc, Rpower_mult_distr, <- Rmult_1_r by assumption.
  apply Rmult_le_compat_l; [lra|].
  rewrite <- (Rpower_of_one alpha).
  apply Rle_Rpower_l; [lra|].
  split; [now apply Rmult_lt_0_compat|].
  apply (Rmult_le_reg_r _ _ _ HM).
  field_simplify; lra.
Qed.

(** Reading of book-interpolation: [Nat.log2_up] is ⌈log₂ ·⌉, and the division
    (d₀ + 1)/2 rounds down, to ⌈d₀/2⌉. A mean over the shift s is a Riemann
    integral. *)

(** Twin of book-interpolation. *)
Theorem right_at_every_input (d L M : nat) (f : sequence -> sequence) :
  (1 <= d)%nat -> (1 <= L)%nat -> (1 <= M)%nat ->
  let d0 := (d * L)%nat in
  exists (C : nat) (W_in W_out : nat -> nat -> R) (g : Transformer R),
    let output X :=
      each_token_times C W_out (forward C L g (each_token_times d W_in X)) in
    (forall X j i, cube d L X -> (j < L)%nat -> (i < d)%nat ->
       interpolant_is d L M (fun X => f X j i) X (output X j i)) /\
    (* The size. *)
    length (blocks g) = (3 + Nat.log2_up d0)%nat /\
    (forall B, In B (blocks g) -> width (mlp B) <= 2 * (M + 1) ^ d0)%nat /\
    (C <= 5 * d0 * (M + 1) ^ ((d0 + 1) / 2))%nat /\
    (* One head is active. *)
    (exists before B after H,
       blocks g = before ++ B :: after /\ Forall idle (before ++ after) /\
       heads B = [H] /\ size H = d0 /\
       (exists c a, (c < C)%nat /\ (a < d0)%nat /\ WO H c a <> 0) /\
       forall a c, WK H a c = 0 /\ WQ H a c = 0) /\
    (* The error. *)
    forall alpha K, 0 < alpha <= 2 -> 0 < K ->
      (forall j i, (j < L)%nat -> (i < d)%nat ->
         smoothness d L alpha K (fun X => f X j i)) ->
      forall X j i, cube d L X -> (j < L)%nat -> (i < d)%nat ->
        let off := Rabs (f X j i - output X j i) in
        off <= K / Rmax 1 alpha * Rpower (sqrt (INR d0) / (2 * INR M)) alpha /\
        forall eps, 0 < eps ->
          INR M >= sqrt (INR d0) / 2 *
                   Rpower (K / (Rmax 1 alpha * eps)) (1 / alpha) ->
          off <= eps.
Proof.
  intros Hd HL HM d0.
  set (table e v := row_by_row L (f (node L M v)) e).
  (* Any b and r will do between which the values lie. *)
  destruct (table_has_a_range (fun '(e, v) => table e v)
              (list_prod (seq 0 d0) (all_nodes M d0))) as (b & r & range).
  exists (channel_count d L M), (into_channels REALS),
    (out_of_channels REALS d),
    (interpolating_network REALS d L M table (fun _ => b) (fun _ => r)).
  intros output.
  assert (interpolates : forall X j i, cube d L X -> (j < L)%nat ->
    (i < d)%nat -> interpolant_is d L M (fun X => f X j i) X (output X j i)).
  { intros X j i HX Hj Hi.
    eapply mean_same; [| |reflexivity].
    - apply network_interpolates; try assumption.
      intros e v He%in_range Hv.
      now apply (range (e, v)), in_prod.
    - intros s _.
      symmetry.
      now apply row_by_row_at. }
  split; [exact interpolates|].
  split; [now apply interpolating_depth|].
  split; [now apply interpolating_width|].
  split; [now apply interpolating_channels|].
  split.
  { eexists [_], _, _, _.
    split; [reflexivity|].
    split; [apply (lone_layers_are_idle (_ :: _))|].
    repeat split.
    exists (gathered_at d L + 0)%nat, O.
    assert (0 < d * L)%nat by (clear - Hd HL; nia).
    split; [unfold channel_count; channels|].
    split; [assumption|].
    cbn [gathering_head WO].
    rewrite axis_same.
    reals.
    rewrite Rmult_1_l, <- ?INR_IZR_INZ.
    apply not_0_INR.
    lia. }
  intros alpha K Halpha HK smooth X j i HX Hj Hi off.
  pose proof (interpolation_error d L M alpha K _ Hd HL HM Halpha HK
    (smooth j i Hj Hi) X _ HX (interpolates X j i HX Hj Hi)) as bound.
  split; [exact bound|].
  intros eps Heps fine%Rge_le.
  apply (Rle_trans _ _ _ bound).
  pose proof (Rmax_l 1 alpha).
  apply fine_enough_grid; try lra.
  - apply Rdiv_lt_0_compat; lra.
  - apply sqrt_lt_R0, lt_0_INR.
    lia.
  - now apply lt_0_INR.
  - replace (K / Rmax 1 alpha / eps) with (K / (Rmax 1 alpha * eps))
      by (field; lra).
    exact fine.
Qed.

(** Example for book-interpolation. Four blocks give the bowl to within 1/100,
    at every input of the square. *)
Example network_for_the_bowl : exists C W_in W_out g,
  length (blocks g) = 4%nat /\ (C <= 60)%nat /\
  forall X j, cube 1 2 X -> (j < 2)%nat ->
    Rabs (bowl 1 2 X -
          each_token_times C W_out (forward C 2 g (each_token_times 1 W_in X))
            j 0%nat) <= 1 / 100.
Proof.
  destruct (right_at_every_input 1 2 5 (fun X _ _ => bowl 1 2 X))
    as (C & W_in & W_out & g & _ & depth & _ & room & _ & error); try lia.
  exists C, W_in, W_out, g.
  split; [exact depth|].
  split; [exact room|].
  intros X j HX Hj.
  rewrite <- bound_for_the_bowl.
  exact (proj1 (error 2 1 ltac:(lra) Rlt_0_1 (fun _ _ _ _ => bowl_is_smooth 1 2)
                  X j O HX Hj Nat.lt_0_1)).
Qed.
